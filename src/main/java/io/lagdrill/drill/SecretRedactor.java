package io.lagdrill.drill;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * Removes secrets from text. One rule applies to every URL: its password, a token in place of its
 * user, and each parameter that is not known to be harmless are secret. If those parts cannot be
 * told apart, the whole URL is secret.
 */
public final class SecretRedactor {
  public static final String HIDDEN = "(secret)";

  private static final Pattern URL_IN_TEXT =
      Pattern.compile("(?i)(?<![\\w+])(?:jdbc:)?[a-z][\\w+]{0,30}+://[^\\s\"'<>`]++");
  private static final Pattern PLAIN_URL =
      Pattern.compile(
          "(?<scheme>[\\w:+]++//)(?:(?<user>[^:@/?#]*+)(?<password>:[^@/?#]*+)?@)?"
              + "(?<place>[\\p{L}\\w.:,\\[\\]-]*+(?:/[^@?#;=\\s]*+)?)(?:\\?(?<query>[^@#]*+))?");
  private static final Pattern HARMLESS_PARAMETER =
      Pattern.compile(
          "(?i)(?:user|ssl|sslmode|sslrootcert|sslcert|application_?name|connect_?timeout"
              + "|currentSchema|targetServerType|prepareThreshold|reWriteBatchedInserts|collect(?:\\[]|%5B%5D))=[\\w./-]*");

  /** A parameter's value that is shorter than this is too common to blank out on its own. */
  private static final int MIN_TOKEN_LENGTH = 8;

  private SecretRedactor() {}

  /**
   * Removes the given secrets, and those of any URL, from the output of a library, server or
   * command.
   */
  public static String redact(String text, Collection<String> secrets) {
    List<String> longestFirst = new ArrayList<>(secrets);
    longestFirst.removeIf(String::isEmpty);
    // A long secret may hold a shorter one.
    longestFirst.sort(Comparator.comparingInt(String::length).reversed());
    String clean = text;
    for (String secret : longestFirst) {
      clean = clean.replace(secret, HIDDEN);
    }
    return urlsIn(clean, part -> {});
  }

  /** Applies {@link #url} to each URL in a text. */
  public static String urlsIn(String text, Consumer<String> hidden) {
    return URL_IN_TEXT
        .matcher(text)
        .replaceAll(found -> {
          // Punctuation at the end belongs to the sentence.
          String url =
              found.group().endsWith(HIDDEN)
                  ? found.group()
                  : StringUtils.stripEnd(found.group(), ").,;:!");
          return Matcher.quoteReplacement(url(url, hidden) + found.group().substring(url.length()));
        });
  }

  /**
   * Returns the part of a URL that may be shown.
   *
   * @param hidden receives each part that is left out
   */
  public static String url(String url, Consumer<String> hidden) {
    Matcher parts = PLAIN_URL.matcher(url);
    if (!parts.matches()) {
      hidden.accept(url);
      return HIDDEN;
    }
    StringBuilder shown = new StringBuilder(parts.group("scheme"));
    String user = parts.group("user");
    if (user != null) {
      String password = requireNonNullElse(parts.group("password"), ":").substring(1);
      // Only a database has users without a password. Elsewhere such a name is a token.
      boolean token = password.isEmpty() && !parts.group("scheme").contains("postgres");
      hidden.accept(token ? user : password);
      shown.append(token ? HIDDEN : user).append(password.isEmpty() ? "@" : ":" + HIDDEN + "@");
    }
    shown.append(parts.group("place"));
    if (parts.group("query") != null) {
      shown.append(
          Arrays.stream(parts.group("query").split("&", -1))
              .map(each -> parameter(each, hidden))
              .collect(joining("&", "?", "")));
    }
    return shown.toString();
  }

  private static String parameter(String parameter, Consumer<String> hidden) {
    if (HARMLESS_PARAMETER.matcher(parameter).matches() || parameter.isEmpty()) {
      return parameter;
    }
    String value = parameter.substring(parameter.indexOf('=') + 1);
    if (parameter.contains("=")) {
      hidden.accept(parameter);
    }
    if (value.length() >= MIN_TOKEN_LENGTH) {
      hidden.accept(value);
    }
    return HIDDEN;
  }
}
