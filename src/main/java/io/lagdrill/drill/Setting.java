package io.lagdrill.drill;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Declares a key of the drill file. The parser, the editor schema and the reference page all read
 * it. A key without a default is required, unless it is nullable, a list, a map or a section.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Setting {
  /** What the key means. */
  String value();

  /** The key, where it is not the component's name in snake case. */
  String key() default "";

  /** The default, as it would be typed. */
  String defaultValue() default "";

  /** The smallest value allowed, as it would be typed. */
  String min() default "";

  /** The largest value allowed, as it would be typed. */
  String max() default "";

  /** Whether {@code --scale} multiplies it. */
  boolean scaled() default false;

  /** Whether the list is a program and its arguments, which may hold secrets. */
  boolean command() default false;
}
