package io.lagdrill.testing;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * A web service that shares the database with a drill, and is slow while the drill writes faster
 * than some rate. It counts the writes itself, from the sinks' checkpoints on the shared Postgres.
 */
public final class StandIn implements AutoCloseable {
  private static final long SLOW_MILLIS = 600;

  private final double knee;
  private final ObservedRun run;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final NavigableMap<Double, Long> written = new TreeMap<>();
  private volatile double rate;
  private volatile double highestRate;
  private volatile double longestBreach;
  private final AtomicInteger breaches = new AtomicInteger();

  public StandIn(double knee, ObservedRun run) throws IOException {
    this.knee = knee;
    this.run = run;
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 200);
    server.setExecutor(threads);
    server.createContext(
        "/",
        exchange -> {
          LockSupport.parkNanos(rate > knee ? SLOW_MILLIS * 1_000_000 : 0);
          exchange.sendResponseHeaders(
              exchange.getRequestURI().getPath().equals("/health") ? 204 : 404, -1);
          exchange.close();
        });
    server.start();
    threads.execute(this::watch);
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** The most that was written in any one second. */
  public double highestRate() {
    return highestRate;
  }

  /** The longest time in seconds for which it was slow. */
  public double longestBreach() {
    return longestBreach;
  }

  /** How often it was slow and then recovered. */
  public int breaches() {
    return breaches.get();
  }

  private void watch() {
    try (Connection connection = TestServers.shared().servers().postgres().connect()) {
      while (!run.journal().contains("\"rig\"")) {
        Thread.sleep(100);
      }
      String query =
          "SELECT extract(epoch FROM clock_timestamp()), sum(kafka_offset) FROM "
              + run.names().schema()
              + "._checkpoints";
      double slowSince = Double.NaN;
      while (true) {
        try (Statement statement = connection.createStatement();
            ResultSet row = statement.executeQuery(query)) {
          row.next();
          written.put(row.getDouble(1), row.getLong(2));
        }
        double now = written.lastKey();
        Map.Entry<Double, Long> earlier = written.floorEntry(now - 1);
        rate =
            earlier == null
                ? 0
                : (written.get(now) - earlier.getValue()) / (now - earlier.getKey());
        highestRate = Math.max(highestRate, rate);
        if (rate > knee) {
          slowSince = Double.isNaN(slowSince) ? now : slowSince;
          longestBreach = Math.max(longestBreach, now - slowSince);
        } else if (!Double.isNaN(slowSince)) {
          slowSince = Double.NaN;
          breaches.incrementAndGet();
        }
        Thread.sleep(50);
      }
    } catch (SQLException | InterruptedException ended) {
      // The run has been cleaned, or the test is over.
      rate = 0;
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
