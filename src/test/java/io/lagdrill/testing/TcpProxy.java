package io.lagdrill.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;

/** Stands between clients and a server, and cuts or stalls a connection when some text passes. */
public final class TcpProxy implements AutoCloseable {
  private final ServerSocket listener;
  private final URI server;
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final List<Trap> traps = new CopyOnWriteArrayList<>();

  /** What becomes of a connection. Either way, nothing passes from the text on. */
  public enum Fate {
    /** Both ends see it close. */
    CUT,
    /** Neither end hears anything again, not even that the other has closed. */
    STALL
  }

  private record Trap(String client, String text, Fate fate, CompletableFuture<Boolean> sprung) {}

  public TcpProxy(URI server) throws IOException {
    this.server = server;
    listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
    inBackground(() -> {
      while (!listener.isClosed()) {
        new Link(listener.accept()).open();
      }
      return null;
    });
  }

  public int port() {
    return listener.getLocalPort();
  }

  /**
   * Waits for the text to pass in either direction, and deals with that one connection.
   *
   * @param client text that the connection must have carried before, such as its name
   */
  public void spring(String client, String text, Fate fate) {
    Trap trap = new Trap(client, text, fate, new CompletableFuture<>());
    traps.add(trap);
    Eventually.holds(() -> assertThat(trap.sprung).as("%s of %s", text, client).isDone());
  }

  private final class Link {
    private final Socket near;
    private final Socket far;
    private volatile String opening = "";
    private volatile Fate fate;

    Link(Socket near) throws IOException {
      this.near = near;
      sockets.add(near);
      far = new Socket(server.getHost(), server.getPort());
      sockets.add(far);
    }

    void open() {
      inBackground(() -> pump(near, far));
      inBackground(() -> pump(far, near));
    }

    private Void pump(Socket from, Socket to) throws IOException {
      byte[] buffer = new byte[64 * 1024];
      try {
        to.setTcpNoDelay(true);
        for (int size; (size = from.getInputStream().read(buffer)) > 0 && fate == null; ) {
          to.getOutputStream().write(buffer, 0, allowed(new String(buffer, 0, size, ISO_8859_1)));
          if (fate != null) {
            break;
          }
        }
      } finally {
        if (fate != Fate.STALL) {
          near.close();
          far.close();
        }
      }
      return null;
    }

    private int allowed(String passing) {
      if (opening.length() < 200) {
        opening = opening.concat(passing);
      }
      for (Trap trap : traps) {
        int at = passing.indexOf(trap.text);
        if (at >= 0 && opening.contains(trap.client) && trap.sprung.complete(true)) {
          fate = trap.fate;
          return at;
        }
      }
      return passing.length();
    }
  }

  /** A closed socket ends the task, which is how each of them ends. */
  private static void inBackground(Callable<Void> task) {
    Thread thread = new Thread(new FutureTask<>(task), "proxy");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
