package io.lagdrill.infra.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.joining;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.unit.HumanFormat;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.UnresolvedAddressException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP address with its credentials. Any part of a URL may be a secret, so messages give the
 * host and port alone, and a redirect, which could take the credentials elsewhere, is not followed.
 */
public final class HttpEndpoint {
  private static final HttpClient SHARED_CLIENT = newClient().build();
  private static final Pattern URL =
      Pattern.compile(
          "(?i)(?:(https?)://)?(?:([^/?#]*)@)?([^/?#@]+)([^?#]*)(?:\\?([^#]*))?(?:#.*)?");

  private final HttpClient client;
  private final String server;
  private final String path;
  private final String query;
  private final @Nullable String authorization;

  /** The scheme defaults to http. Credentials given here win over any in the URL. */
  public HttpEndpoint(String url, @Nullable String authorization) {
    this(url, authorization, SHARED_CLIENT);
  }

  /** Returns an endpoint that shares its connections and threads with no other. */
  public static HttpEndpoint withOwnConnections(String url) {
    return new HttpEndpoint(url, null, newClient().build());
  }

  /** Returns an endpoint that trusts only the certificates of a PEM file. */
  public static HttpEndpoint trusting(
      Path certificates, String url, @Nullable String authorization) {
    try (InputStream in = Files.newInputStream(certificates)) {
      KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
      trusted.load(null, null);
      for (var certificate : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        trusted.setCertificateEntry("authority" + trusted.size(), certificate);
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(trusted);
      SSLContext tls = SSLContext.getInstance("TLS");
      tls.init(null, trust.getTrustManagers(), null);
      return new HttpEndpoint(url, authorization, newClient().sslContext(tls).build());
    } catch (IOException | GeneralSecurityException e) {
      throw new DrillException(certificates + " cannot be read as certificates in PEM");
    }
  }

  private static HttpClient.Builder newClient() {
    return HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
  }

  private HttpEndpoint(String url, @Nullable String authorization, HttpClient client) {
    this.client = client;
    Matcher parts = URL.matcher(url.strip());
    if (!parts.matches()) {
      throw new DrillException("its address is not an http or https URL");
    }
    server = requireNonNullElse(parts.group(1), "http") + "://" + parts.group(3);
    path = parts.group(4);
    query = requireNonNullElse(parts.group(5), "");
    String userInfo = parts.group(2);
    try {
      if (new URI(server + path + "?" + query).getHost() == null) {
        throw new DrillException("its address has no valid HOST:PORT");
      }
      this.authorization =
          authorization != null || userInfo == null
              ? authorization
              : basicAuth(URLDecoder.decode(userInfo.replace("+", "%2B"), UTF_8));
    } catch (URISyntaxException | IllegalArgumentException e) {
      // The cause is dropped, because its message quotes the URL.
      throw new DrillException(
          "its address is not a valid URL; percent-encode spaces and other special characters");
    }
    if (this.authorization != null && !this.authorization.matches("[ -~]*")) {
      throw new DrillException("its token has a character that is not allowed in an HTTP header");
    }
  }

  public static String basicAuth(String userAndPassword) {
    return "Basic " + Base64.getEncoder().encodeToString(userAndPassword.getBytes(UTF_8));
  }

  public String hostAndPort() {
    return server.substring(server.indexOf("://") + 3);
  }

  public String path() {
    return path;
  }

  /** Sends a GET for a path on this server, with {@code parameters} after the URL's own. */
  public <T> HttpResponse<T> get(
      String path, String parameters, Duration timeout, HttpResponse.BodyHandler<T> body)
      throws InterruptedException {
    return send(HttpRequest.newBuilder(), path, parameters, timeout, body);
  }

  /** Does the same for a request that has its method, headers and body already. */
  public <T> HttpResponse<T> send(
      HttpRequest.Builder request,
      String path,
      String parameters,
      Duration timeout,
      HttpResponse.BodyHandler<T> body)
      throws InterruptedException {
    String fullQuery =
        Stream.of(query, parameters).filter(part -> !part.isEmpty()).collect(joining("&"));
    request.uri(URI.create(server + path + (fullQuery.isEmpty() ? "" : "?" + fullQuery)));
    if (authorization != null) {
      request.header("Authorization", authorization);
    }
    // HttpRequest's own timeout covers only the headers, and the body can stall too.
    Future<HttpResponse<T>> response = client.sendAsync(request.build(), body);
    try {
      return response.get(timeout.toMillis(), MILLISECONDS);
    } catch (TimeoutException e) {
      throw new DrillException("no answer within " + HumanFormat.duration(timeout));
    } catch (ExecutionException e) {
      if (e.getCause() instanceof ConnectException refused) {
        throw new DrillException(
            refused.getCause() instanceof UnresolvedAddressException
                    || DrillException.rootCause(e).startsWith("Unresolved")
                ? "the host is unknown"
                : "cannot connect; check the host and port");
      }
      throw new DrillException(DrillException.rootCause(e));
    } finally {
      response.cancel(true);
    }
  }

  public static DrillException statusError(HttpResponse<?> response) {
    int status = response.statusCode();
    return new DrillException(
        "it answers HTTP "
            + status
            + (status == 401 || status == 403 ? "; check the credentials" : ""));
  }
}
