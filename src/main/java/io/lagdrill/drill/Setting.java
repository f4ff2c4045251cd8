package io.lagdrill.drill;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Declares a key of the drill file. The parser, the editor schema, the reference page, {@code
 * --smoke} and {@code kubernetes} all read this declaration. A key without a default is required,
 * unless it is nullable, a list, a map or a section.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Setting {
  /** Describes the key for the reference page and the editor schema. */
  String value();

  /** Names the key, if that is not the component's name in snake case. */
  String key() default "";

  /** Gives the default, as it would be typed. */
  String defaultValue() default "";

  /** Gives the smallest value allowed, as it would be typed. */
  String min() default "";

  /** Gives the largest value allowed, as it would be typed. */
  String max() default "";

  /** Says whether {@code --scale} multiplies the value. */
  boolean scaled() default false;

  /** Says what kind of text the setting and everything under it holds. */
  Content content() default Content.INHERITED;

  /** Says how {@code --smoke} treats the setting and everything under it. */
  Smoke smoke() default Smoke.INHERITED;

  /**
   * Says whether {@code resume --set} may change this top-level section. That is safe only if the
   * run's topics, tables and phases do not depend on it.
   */
  boolean changeableOnResume() default false;

  /**
   * The kind of text in a setting. It decides where secrets are looked for, and which placeholder
   * {@code kubernetes} validates the drill with when a variable is not set.
   */
  enum Content {
    /** The setting has its section's kind. If no section declares one, only its type counts. */
    INHERITED,
    /** The text is the address of a broker or an exporter. */
    HOST_AND_PORT,
    /** The text is a Postgres URL. It is recorded without its password. */
    DATABASE_URL,
    /** The text is the base URL of a web server. It is recorded without its credentials. */
    SERVER_URL,
    /** The text is a URL that lagdrill requests as it is. No part of it is recorded. */
    REQUEST_URL,
    /** The text is the path of a file of Kafka client settings. */
    PROPERTIES_FILE,
    /** The map holds the Kafka settings with which every client connects and logs in. */
    CONNECTION_SETTINGS,
    /** The map holds Kafka settings for the producers, or for one group's consumers. */
    CLIENT_SETTINGS,
    /** The map holds the Kafka settings of a topic. */
    TOPIC_SETTINGS,
    /** The list is a program and its arguments, which may hold secrets. */
    COMMAND,
    /** Any text is valid, and no check of the drill depends on it. */
    FREE_TEXT;

    public boolean isKafkaSettings() {
      return this == CONNECTION_SETTINGS || this == CLIENT_SETTINGS || this == TOPIC_SETTINGS;
    }

    /** Returns whether the text is a server's URL, whose host and path are not secret. */
    public boolean isServerUrl() {
      return this == DATABASE_URL || this == SERVER_URL;
    }
  }

  /** The ways in which a smoke run can treat a setting. */
  enum Smoke {
    /** The setting is treated like its section. A top-level setting is kept. */
    INHERITED,
    /** The setting is checked as usual and then left out. */
    LEFT_OUT,
    /** The setting reaches beyond the sandbox. It is left out, and its variables may be unset. */
    EXTERNAL,
    /** The setting is kept although its section is external, and its variables may be unset. */
    OPTIONAL;

    public boolean leavesOut() {
      return this == LEFT_OUT || this == EXTERNAL;
    }

    public boolean allowsUnsetVariables() {
      return this == EXTERNAL || this == OPTIONAL;
    }
  }
}
