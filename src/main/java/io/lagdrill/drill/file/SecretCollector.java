package io.lagdrill.drill.file;

import io.lagdrill.drill.SecretDetector;
import io.lagdrill.drill.SecretRedactor;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Decides which values of a drill may be recorded, and collects the secrets among the rest. In
 * doubt it hides a value, since a hidden value only has to be read again when a run is reopened.
 */
final class SecretCollector {
  private static final Pattern SECRET_OPTION =
      Pattern.compile("-[upaPw]|--user|--auth|-H|--header");
  private static final Pattern WHOLE_URL = Pattern.compile("[\\w:+]++//\\S++");

  private final Map<String, List<String>> variables;
  private final Set<String> found = new HashSet<>();

  /** Takes the environment variables that went into each setting, by the setting's path. */
  SecretCollector(Map<String, List<String>> variables) {
    this.variables = variables;
  }

  /** Returns every secret seen so far, whole and in the parts that a library might print. */
  Set<String> found() {
    found.removeIf(secret -> secret.isBlank() || secret.contains(SecretRedactor.HIDDEN));
    return Set.copyOf(found);
  }

  String hide(String secret) {
    found.addAll(SecretDetector.withParts(secret));
    return SecretRedactor.HIDDEN;
  }

  /** Redacts a server's URL. Its host and path stay if there is no doubt about where they are. */
  String url(String url) {
    String shown = SecretRedactor.url(url, part -> found.addAll(SecretDetector.spellings(part)));
    if (!shown.equals(url)) {
      hide(url);
    }
    return shown;
  }

  String clientSetting(String path, String name, String value) {
    return SecretDetector.mentionsSecret(name) || SecretDetector.hasLabelledSecret(value)
        ? hide(value)
        : text(path, value);
  }

  /** Hides a header's value if it is a credential, such as {@code Bearer TOKEN}. */
  String header(String path, String name, String value) {
    return value.contains("{{")
        ? text(path, value)
        : SecretDetector.namesSecret(name) || SecretDetector.hasLabelledSecret(value)
            ? hide(value)
            : text(path, value);
  }

  /** Hides ordinary text only if it uses a variable named like a secret, or has a secret URL. */
  String text(String path, String value) {
    if (variablesOf(path).stream().anyMatch(SecretDetector::mentionsSecret)) {
      return hide(value);
    }
    if (WHOLE_URL.matcher(value).matches()) {
      return url(value);
    }
    return SecretDetector.hasSecretUrl(value) ? hide(value) : value;
  }

  /** Redacts one argument of a command, given the argument before it. */
  String argument(String path, String argument, String previous) {
    boolean afterSecretOption =
        previous.startsWith("-")
            && !previous.contains("=")
            && SecretDetector.mentionsSecret(previous);
    if (afterSecretOption || !text(path, argument).equals(argument)) {
      return hide(argument);
    }
    // These may be secrets, but they may also be words too common to blank out everywhere.
    boolean doubtful =
        !variablesOf(path).isEmpty()
            || SECRET_OPTION.matcher(previous).matches()
            || SecretDetector.mentionsSecret(argument)
            || argument.contains("://")
            || argument.matches("-[pu].+");
    if (doubtful) {
      found.addAll(SecretDetector.secretsIn(argument));
    }
    return doubtful ? SecretRedactor.HIDDEN : argument;
  }

  /** Collects the secrets in a file of client settings. */
  void collect(Properties settings) {
    settings
        .stringPropertyNames()
        .forEach(name -> clientSetting("", name, settings.getProperty(name)));
  }

  private List<String> variablesOf(String path) {
    return variables.getOrDefault(path, List.of());
  }
}
