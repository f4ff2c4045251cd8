package io.lagdrill.infra.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.error.UsageException;
import java.net.URLDecoder;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.PGProperty;

/**
 * A parsed connection URL, in libpq's form or the JDBC driver's. No error message quotes the URL,
 * because it may contain a password.
 *
 * @param hosts one or more {@code HOST[:PORT]}, separated by commas
 * @param settings the parameters under the driver's names, including the user and the password
 * @param secrets the URL's passwords, both as typed and decoded
 */
record PostgresUrl(
    String hosts, String database, Map<String, String> settings, Set<String> secrets) {
  private static final String HOST = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+\\])(?::\\d{1,5})?";
  private static final Pattern URL =
      Pattern.compile(
          "(?i)(?<jdbc>jdbc:)?postgres(?:ql)?://(?:(?<user>[^:/?]*)(?::(?<password>[^/?]*))?@)?"
              + "(?<hosts>%s(?:,%s)*)".formatted(HOST, HOST)
              + "(?:/(?<database>[^/?@]*))?(?:\\?(?<parameters>.*))?");
  private static final Map<String, String> LIBPQ_NAMES =
      Map.of(
          "application_name", "ApplicationName",
          "connect_timeout", "connectTimeout",
          "channel_binding", "channelBinding",
          "gssencmode", "gssEncMode",
          "sslnegotiation", "sslNegotiation",
          "target_session_attrs", "targetServerType");

  static PostgresUrl parse(String url) {
    Matcher parts = URL.matcher(url.strip());
    if (!parts.matches()) {
      throw malformed();
    }
    Map<String, String> encoded = new LinkedHashMap<>();
    for (String key : List.of("user", "password")) {
      encoded.put(key, requireNonNullElse(parts.group(key), ""));
    }
    for (String parameter : requireNonNullElse(parts.group("parameters"), "").split("&", -1)) {
      String[] pair = parameter.split("=", 2);
      if (pair[0].matches("\\w+") && pair.length == 2) {
        // The driver reads a plus as a space; libpq keeps it.
        String value = parts.group("jdbc") == null ? pair[1] : pair[1].replace("+", "%20");
        encoded.put(LIBPQ_NAMES.getOrDefault(pair[0], pair[0]), value);
      } else if (parameter.equals("ssl")) {
        encoded.put("ssl", "true");
      } else if (!parameter.isEmpty()) {
        throw malformed();
      }
    }
    encoded.values().removeIf(String::isEmpty);
    Map<String, String> settings = new LinkedHashMap<>();
    Set<String> secrets = new HashSet<>();
    encoded.forEach((key, value) -> {
      if (PGProperty.forName(key) == null) {
        throw new UsageException("postgres.url: the JDBC driver has no parameter \"" + key + '"');
      }
      settings.put(key, decode(value));
      if (key.endsWith("password")) {
        secrets.addAll(List.of(value, decode(value)));
      }
    });
    settings.replace("targetServerType", "read-write", "primary");
    String database = decode(requireNonNullElse(parts.group("database"), ""));
    return new PostgresUrl(parts.group("hosts"), database, settings, secrets);
  }

  private static String decode(String text) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException strayPercent) {
      throw malformed();
    }
  }

  private static UsageException malformed() {
    return new UsageException(
        "postgres.url is not of the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE?KEY=VALUE;"
            + " percent-encode any / ? & or % in a password, or give it as postgres.password");
  }

  @Override
  public String toString() {
    return hosts + "/" + database;
  }
}
