package io.lagdrill.report.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.report.ReportWriter;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Serves a run's live report and its Prometheus metrics over HTTP. No request changes the run. */
final class LiveServer implements AutoCloseable {
  private static final Pattern ADDRESS = Pattern.compile("(?:(.*):)?(\\d{1,5})");

  /** Host headers that DNS rebinding cannot produce: {@code localhost} and IP addresses. */
  private static final Pattern LOOPBACK_NAME =
      Pattern.compile("(?i)(localhost|[\\d.]+|\\[[\\da-f:.]+])(:\\d+)?");

  /** The page is cached for this many times its render time, so viewers cost the drill little. */
  private static final int CACHE_FACTOR = 30;

  private final String host;
  private final HttpServer http;
  private final ExecutorService threads = Executors.newFixedThreadPool(4);
  private volatile @Nullable RunDirectory directory;
  private volatile @Nullable LiveStatus status;
  private String cachedPage = "";
  private long staleAtNanos = System.nanoTime();

  LiveServer(String address) {
    Matcher parts = ADDRESS.matcher(address.strip());
    if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65_535) {
      throw new UsageException(
          "--serve takes PORT or HOST:PORT, such as 9464; got \"" + address + "\"");
    }
    host = StringUtils.defaultIfEmpty(parts.group(1), "127.0.0.1");
    try {
      http = HttpServer.create(new InetSocketAddress(host, Integer.parseInt(parts.group(2))), 0);
    } catch (IOException e) {
      throw new UsageException(
          "--serve cannot listen on " + address + ": " + DrillException.rootCause(e), e);
    }
    http.createContext("/", this::handle);
    http.setExecutor(threads);
    http.start();
  }

  String url() {
    InetSocketAddress address = http.getAddress();
    String name = address.getAddress().isAnyLocalAddress() ? "localhost" : host;
    return "http://"
        + (name.matches("[^\\[]*:.*") ? "[" + name + "]" : name)
        + ":"
        + address.getPort();
  }

  void show(RunDirectory run) {
    directory = run;
  }

  void show(LiveStatus latest) {
    status = latest;
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      String hostHeader =
          Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst("Host"), "");
      String path = exchange.getRequestURI().getPath();
      RunDirectory run = directory;
      LiveStatus latest = status;
      if (http.getAddress().getAddress().isLoopbackAddress()
          && !LOOPBACK_NAME.matcher(hostHeader).matches()
          && !hostHeader.replaceFirst(":\\d+$", "").equalsIgnoreCase(host)) {
        send(exchange, 403, "text/plain", "Open this as " + url() + ".\n");
      } else if (!exchange.getRequestMethod().equals("GET")) {
        exchange.getResponseHeaders().set("Allow", "GET");
        exchange.sendResponseHeaders(405, -1);
      } else if (path.equals("/metrics")) {
        send(
            exchange,
            200,
            "text/plain; version=0.0.4",
            latest == null ? "" : PrometheusMetrics.of(latest));
      } else if (!path.equals("/")) {
        send(exchange, 404, "text/plain", "There is only / and /metrics.\n");
      } else {
        send(exchange, 200, "text/html", run == null ? ReportWriter.starting() : page(run));
      }
    }
  }

  private synchronized String page(RunDirectory run) {
    long start = System.nanoTime();
    if (start - staleAtNanos >= 0) {
      cachedPage = ReportWriter.live(run);
      staleAtNanos = start + Math.max(1_000_000_000, CACHE_FACTOR * (System.nanoTime() - start));
    }
    return cachedPage;
  }

  private static void send(HttpExchange exchange, int code, String type, String text)
      throws IOException {
    exchange.getResponseHeaders().set("Content-Type", type + "; charset=utf-8");
    exchange.getResponseHeaders().set("Cache-Control", "no-store");
    exchange.sendResponseHeaders(code, 0);
    exchange.getResponseBody().write(text.getBytes(UTF_8));
  }

  @Override
  public void close() {
    http.stop(0);
    threads.shutdownNow();
  }
}
