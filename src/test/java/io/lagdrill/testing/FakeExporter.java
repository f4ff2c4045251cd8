package io.lagdrill.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** A node_exporter of one volume, which is as full as a test says. */
public final class FakeExporter implements AutoCloseable {
  public volatile double used = 0.1;
  private final HttpServer server;

  public FakeExporter() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          byte[] body =
              """
              node_filesystem_size_bytes{device="/dev/sda",mountpoint="/"} 1000
              node_filesystem_avail_bytes{device="/dev/sda",mountpoint="/"} %d
              """
                  .formatted(Math.round(1000 * (1 - used)))
                  .getBytes(UTF_8);
          exchange.sendResponseHeaders(200, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    server.start();
  }

  public String address() {
    return "127.0.0.1:" + server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
