package io.lagdrill.infra.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.ControlSpec;
import io.lagdrill.drill.KafkaSpec;
import io.lagdrill.drill.SecretDetector;
import io.lagdrill.drill.SecretRedactor;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.jspecify.annotations.Nullable;

/**
 * Holds the connection settings that every client of a cluster starts from, and checks that they
 * work. Only the connection and security settings of a properties file are used, because the rest,
 * such as its {@code group.id}, belongs to the team's own application.
 */
public final class KafkaAccess {
  private static final Duration CHECK_TIMEOUT = Duration.ofSeconds(8);
  private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(15);
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(30);

  private final String bootstrap;
  private final Map<String, String> settings;

  private final Map<String, String> inlineSettings;
  private final Set<String> ignored;

  private KafkaAccess(
      String bootstrap, Map<String, String> fileSettings, Map<String, String> inlineSettings) {
    this.bootstrap = bootstrap;
    this.inlineSettings = inlineSettings;
    settings = new HashMap<>(fileSettings);
    settings.putAll(inlineSettings);
    settings.put(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrap);
    settings.keySet().retainAll(ConnectionSettings.among(settings.keySet()));
    ignored = new TreeSet<>(fileSettings.keySet());
    ignored.removeAll(settings.keySet());
  }

  /** Reads {@code properties_file} and contacts nothing. */
  public static KafkaAccess of(KafkaSpec spec, String bootstrap) {
    return of(spec.propertiesFile(), spec.properties(), bootstrap);
  }

  private static KafkaAccess of(
      @Nullable Path file, Map<String, String> inlineSettings, String bootstrap) {
    Map<String, String> settings = new HashMap<>();
    if (file != null) {
      Properties read = load(file);
      read.stringPropertyNames().forEach(key -> settings.put(key, read.getProperty(key)));
    }
    return new KafkaAccess(bootstrap, settings, inlineSettings);
  }

  /** Returns the access to the cluster that carries orders to workers. */
  public static KafkaAccess of(ControlSpec spec) {
    return of(spec.propertiesFile(), Map.of(), spec.bootstrap());
  }

  private static Properties load(Path file) {
    Properties properties = new Properties();
    try {
      String text = new String(Files.readAllBytes(file), UTF_8);
      properties.load(new StringReader(text.replaceFirst("^\uFEFF", "")));
      return properties;
    } catch (NoSuchFileException e) {
      throw new UsageException("kafka.properties_file: there is no file " + file, e);
    } catch (IOException | IllegalArgumentException e) {
      throw new UsageException("kafka.properties_file: cannot read " + file + " (" + e + ")", e);
    }
  }

  public String bootstrap() {
    return bootstrap;
  }

  /** Returns the connection and security settings, in a fresh map for the caller to add to. */
  public Map<String, Object> settings() {
    return new HashMap<>(settings);
  }

  /**
   * Returns those settings and all of {@code kafka.properties}, for the drill's producers and
   * consumers.
   */
  public Map<String, Object> workloadSettings() {
    Map<String, Object> all = new HashMap<>(inlineSettings);
    all.putAll(settings);
    return all;
  }

  /** Names the settings of the properties file that no client gets, if there are any. */
  public Optional<String> ignoredSettings() {
    return ignored.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "only the connection and security settings of the properties file are used, so these"
                + " are ignored: "
                + String.join(", ", ignored));
  }

  public String clusterId() {
    try (Admin admin = admin()) {
      return String.valueOf(await(admin.describeCluster().clusterId(), "describe the cluster"));
    }
  }

  /** Creates an admin client whose calls wait at most 30 s. */
  public Admin admin() {
    Map<String, Object> config = settings();
    config.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, (int) REQUEST_TIMEOUT.toMillis());
    config.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) CALL_TIMEOUT.toMillis());
    try {
      return Admin.create(config);
    } catch (KafkaException e) {
      String cause = DrillException.rootCause(e);
      // The JAAS parser quotes the word at which it stopped, which may be half of a password.
      boolean unparsable = cause.contains("in JAAS config") || cause.contains("control flag");
      throw unusable(
          unparsable
              ? "sasl.jaas.config is not of the form MODULE required key=\"value\" ...;"
              : "the client settings cannot be used: " + innermostTwo(e));
    }
  }

  /** Kafka names the file in one exception and what is wrong with it in the next. */
  private static String innermostTwo(KafkaException error) {
    Throwable innermost = error;
    while (innermost.getCause() instanceof KafkaException inner) {
      innermost = inner;
    }
    String root = DrillException.rootCause(error);
    return innermost.getCause() == null || innermost.equals(error)
        ? root
        : innermost.getMessage() + ": " + root;
  }

  /**
   * Throws a one-line {@link UsageException} within 15 s if these settings cannot use the cluster.
   */
  public void check() {
    String protocol =
        settings.getOrDefault("security.protocol", "PLAINTEXT").strip().toUpperCase(Locale.ROOT);
    BootstrapDiagnostics diagnostics = new BootstrapDiagnostics(bootstrap, protocol);
    // A plaintext client takes a TLS alert for the length of a 336MB answer, so probe first.
    // A TLS client only connects, because a plaintext probe would be logged as a failure.
    Optional<String> problem =
        diagnostics.overTls() ? diagnostics.unreachable() : diagnostics.mismatch();
    if (problem.isPresent()) {
      throw unusable(problem.get());
    }
    Admin admin = admin();
    try {
      admin
          .describeCluster(new DescribeClusterOptions().timeoutMs((int) CHECK_TIMEOUT.toMillis()))
          .nodes()
          .get();
    } catch (ExecutionException e) {
      throw unusable(
          e.getCause() instanceof org.apache.kafka.common.errors.TimeoutException
              ? diagnostics.explainTimeout()
              : explain(e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw unusable("interrupted");
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  private UsageException unusable(String cause) {
    return new UsageException(
        "Kafka at " + bootstrap + ": " + SecretRedactor.redact(cause, secrets()));
  }

  /**
   * Waits for the result of an Admin call. A failed login or a missing ACL is a {@link
   * UsageException}, and any other failure is a {@link DrillException}. Kafka's exception is the
   * cause of either.
   *
   * @param what completes "could not ...", such as "create the topics"
   */
  public static <T> T await(KafkaFuture<T> future, String what) {
    try {
      return future.get(CALL_TIMEOUT.multipliedBy(4).toMillis(), MILLISECONDS);
    } catch (ExecutionException e) {
      Throwable cause = requireNonNullElse(e.getCause(), e);
      if (cause instanceof AuthorizationException || cause instanceof AuthenticationException) {
        throw new UsageException("could not " + what + ": " + explain(e), cause);
      }
      throw new DrillException("could not " + what, cause);
    } catch (TimeoutException e) {
      throw new DrillException("could not " + what + ": Kafka did not answer");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new DrillException("could not " + what, e);
    }
  }

  private static String explain(ExecutionException error) {
    Throwable cause = error.getCause();
    String detail = DrillException.rootCause(error);
    if (cause instanceof AuthorizationException) {
      String resource = cause.getClass().getSimpleName().replace("AuthorizationException", "");
      return "this Kafka user lacks an ACL for it (%s: %s)"
          .formatted(resource.toLowerCase(Locale.ROOT), detail);
    }
    if (cause instanceof SslAuthenticationException) {
      if (detail.contains("certification path") || detail.contains("trust anchors")) {
        return "the broker's certificate is not trusted; give its authority in"
            + " ssl.truststore.location";
      }
      return detail.matches(".*(bad_certificate|certificate_(required|unknown)).*")
          ? "the broker wants a client certificate that it trusts; see ssl.keystore.location"
          : "the TLS handshake failed: " + detail;
    }
    if (cause instanceof AuthenticationException) {
      return detail.matches("(?i).*invalid (credentials|username).*")
          ? "the user name or password was rejected (" + detail + ")"
          : "the login failed: " + detail;
    }
    return detail;
  }

  /**
   * Returns every password, key and token in the settings, as given and as a login module reads it.
   */
  public Set<String> secrets() {
    Set<String> secrets = new HashSet<>();
    settings.forEach((key, value) -> {
      if (SecretDetector.namesSecret(key)) {
        secrets.addAll(SecretDetector.withParts(value));
      }
    });
    return secrets;
  }
}
