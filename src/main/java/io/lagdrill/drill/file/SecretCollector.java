package io.lagdrill.drill.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lagdrill.drill.SecretRedactor;
import java.net.URLDecoder;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Decides what of a drill may be shown, and gathers what may not. When in doubt it hides: a hidden
 * value only has to be read again when a run is reopened.
 */
final class SecretCollector {
  static final String HIDDEN = SecretRedactor.HIDDEN;

  private static final Pattern TELLING =
      Pattern.compile(
          "(?i)pass|pwd|secret|token|jaas|credential|bearer|authorization|private|user.?info"
              + "|certificate|webhook|(?:^|[^a-z]|api|access)key(?![a-z]|\\.(?:de)?serializer)");
  private static final Pattern SECRET_OPTION =
      Pattern.compile("-[upaPw]|--user|--auth|-H|--header");
  private static final Pattern ASSIGNED =
      Pattern.compile(
          "(?i)(?:password|secret|token|key|pwd)\\w{0,20}+\\s*+[=:]\\s*+"
              + "(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"|'([^']*+)'|([^\\s;&]++))|bearer\\s++([^\\s'\"]++)");
  private static final Pattern WHOLE_URL = Pattern.compile("[\\w:+]++//\\S++");
  private static final Pattern CREDENTIALS = Pattern.compile("://[^:/@]*+:(.+)@");

  private final Map<String, List<String>> variables;
  private final Set<String> found = new HashSet<>();

  /** Takes the environment variables that went into each setting, by its path. */
  SecretCollector(Map<String, List<String>> variables) {
    this.variables = variables;
  }

  /** Every secret met so far, whole and in the parts that a library might print. */
  Set<String> found() {
    found.removeIf(secret -> secret.isBlank() || secret.contains(HIDDEN));
    return Set.copyOf(found);
  }

  String hide(String secret) {
    found.add(secret);
    gatherParts(secret);
    return HIDDEN;
  }

  /** A server's URL keeps its host and database, if there is no doubt about where they are. */
  String url(String url) {
    String shown = SecretRedactor.url(url, this::gatherPart);
    if (!shown.equals(url)) {
      hide(url);
    }
    return shown;
  }

  String clientSetting(String path, String name, String value) {
    return TELLING.matcher(name).find() || ASSIGNED.matcher(value).find()
        ? hide(value)
        : text(path, value);
  }

  /**
   * Text that is secret only if it holds a variable named like a secret, or a URL with a secret.
   */
  String text(String path, String value) {
    if (variablesOf(path).stream().anyMatch(name -> TELLING.matcher(name).find())) {
      return hide(value);
    }
    if (WHOLE_URL.matcher(value).matches()) {
      return url(value);
    }
    boolean secret =
        CREDENTIALS.matcher(value).find()
            || !SecretRedactor.urlsIn(value, part -> {}).equals(value);
    return secret ? hide(value) : value;
  }

  String argument(String path, String argument, String previous) {
    boolean announced =
        previous.startsWith("-") && !previous.contains("=") && TELLING.matcher(previous).find();
    if (announced || !text(path, argument).equals(argument)) {
      return hide(argument);
    }
    // These may be secrets, but also words too common to blank out wherever they appear.
    boolean doubtful =
        !variablesOf(path).isEmpty()
            || SECRET_OPTION.matcher(previous).matches()
            || TELLING.matcher(argument).find()
            || argument.contains("://")
            || argument.matches("-[pu].+");
    if (doubtful) {
      gatherParts(argument);
    }
    return doubtful ? HIDDEN : argument;
  }

  /** Gathers the secrets of a file of client settings. */
  void gather(Properties settings) {
    settings
        .stringPropertyNames()
        .forEach(name -> clientSetting("", name, settings.getProperty(name)));
  }

  private List<String> variablesOf(String path) {
    return variables.getOrDefault(path, List.of());
  }

  private void gatherPart(String part) {
    found.add(part);
    found.add(decoded(part));
  }

  private void gatherParts(String text) {
    String unused = SecretRedactor.urlsIn(text, this::gatherPart);
    for (Pattern pattern : List.of(ASSIGNED, CREDENTIALS)) {
      Matcher part = pattern.matcher(text);
      while (part.find()) {
        for (int i = 1; i <= part.groupCount(); i++) {
          if (part.group(i) != null) {
            gatherPart(part.group(i));
          }
        }
      }
    }
  }

  private static String decoded(String text) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException notEncoded) {
      return text;
    }
  }
}
