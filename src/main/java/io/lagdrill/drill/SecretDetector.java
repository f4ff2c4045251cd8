package io.lagdrill.drill;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Recognises secrets by the name of the setting that holds them and by their form inside a text.
 * {@link SecretRedactor} removes what is found here.
 */
public final class SecretDetector {
  private static final String SECRET_WORD =
      "(?i)(?:pass|pwd|secret|token|jaas|credential|bearer|authorization|private|user.?info"
          + "|certificate|webhook|(?:^|[^a-z]|api|access)key(?![a-z]|\\.(?:de)?serializer))";
  private static final Pattern HOLDS_SECRET_WORD = Pattern.compile(SECRET_WORD);
  private static final Pattern ENDS_IN_SECRET_WORD =
      Pattern.compile(SECRET_WORD + "[a-z]{0,20}+(?:\\.config)?$");

  /** Each has its own pass over a text, so that a false match of one cannot hide another's. */
  private static final List<Pattern> LABELLED_SECRETS =
      List.of(assignment("="), assignment("[=:]"), Pattern.compile("(?i)bearer\\s++([^\\s'\"]++)"));

  private static final Pattern URL_PASSWORD = Pattern.compile("://[^:/@]*+:(.+)@");

  private SecretDetector() {}

  /** An unquoted value ends at a semicolon in JAAS but at an ampersand in a URL, so both count. */
  private static Pattern assignment(String separator) {
    return Pattern.compile(
        "(?i)(?:password|secret|token|key|pwd)\\w{0,200}+\\s*+"
            + separator
            + "\\s*+(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"|'([^']*+)'|(?=([^\\s;]++))([^\\s;&]*+))");
  }

  /** Returns whether a name says that its value is a secret, as {@code ssl.key.password} does. */
  public static boolean namesSecret(String name) {
    return ENDS_IN_SECRET_WORD.matcher(name).find();
  }

  /**
   * Returns whether a text mentions a secret anywhere. That is enough to keep a value out of a
   * file, but it also holds for harmless settings such as {@code sasl.oauthbearer.sub.claim.name}.
   */
  public static boolean mentionsSecret(String text) {
    return HOLDS_SECRET_WORD.matcher(text).find();
  }

  /** Returns whether a text holds something like {@code password=VALUE} or {@code Bearer VALUE}. */
  public static boolean hasLabelledSecret(String text) {
    return LABELLED_SECRETS.stream().anyMatch(pattern -> pattern.matcher(text).find());
  }

  /** Returns whether a text holds a URL with a password, a token or an unknown parameter. */
  public static boolean hasSecretUrl(String text) {
    return URL_PASSWORD.matcher(text).find()
        || !SecretRedactor.urlsIn(text, part -> {}).equals(text);
  }

  /** Returns a secret value together with each part of it that a library might print. */
  public static Set<String> withParts(String secret) {
    Set<String> found = secretsIn(secret);
    found.add(secret);
    found.add(secret.strip());
    found.removeIf(String::isBlank);
    return found;
  }

  /**
   * Returns the labelled secrets and the secret parts of URLs in a text, in all their spellings.
   */
  public static Set<String> secretsIn(String text) {
    Set<String> found = new HashSet<>();
    String _ = SecretRedactor.urlsIn(text, part -> found.addAll(spellings(part)));
    LABELLED_SECRETS.forEach(pattern -> addGroups(pattern.matcher(text), found));
    addGroups(URL_PASSWORD.matcher(text), found);
    return found;
  }

  private static void addGroups(Matcher matcher, Set<String> found) {
    while (matcher.find()) {
      for (int i = 1; i <= matcher.groupCount(); i++) {
        if (matcher.group(i) != null) {
          found.addAll(spellings(matcher.group(i)));
        }
      }
    }
  }

  /** Returns a secret as it is written, as a login module unescapes it, and URL-decoded. */
  public static List<String> spellings(String secret) {
    return List.of(secret, secret.replaceAll("\\\\(.)", "$1"), urlDecoded(secret));
  }

  private static String urlDecoded(String text) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException notEncoded) {
      return text;
    }
  }
}
