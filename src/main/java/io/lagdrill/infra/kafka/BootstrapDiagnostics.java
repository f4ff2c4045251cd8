package io.lagdrill.infra.kafka;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.utils.Utils;

/**
 * Diagnoses why the bootstrap addresses cannot be used. Kafka's clients retry a wrong port, a wrong
 * protocol and a missing login alike until they time out, and then name none of them.
 */
final class BootstrapDiagnostics {
  private static final int TIMEOUT_MILLIS = 3000;
  private static final short METADATA = 3;
  private static final short API_VERSIONS = 18;
  private static final int CORRELATION_ID = 0x6c616764;
  private static final int TLS_ALERT = 0x1503;

  private final List<String> addresses;
  private final String protocol;

  /** A check of one connection, which returns the problem that it finds. */
  private interface SocketCheck {
    Optional<String> run(Socket socket) throws IOException;
  }

  BootstrapDiagnostics(String bootstrap, String protocol) {
    this.addresses = List.of(bootstrap.strip().split("\\s*,\\s*"));
    this.protocol = protocol;
  }

  boolean overTls() {
    return protocol.endsWith("SSL");
  }

  /** Returns why no address accepts a connection, if none does. It sends nothing. */
  Optional<String> unreachable() {
    return checkAll(socket -> Optional.empty());
  }

  /** Returns why no address speaks the configured protocol, if none does. */
  Optional<String> mismatch() {
    return checkAll(this::checkProtocol);
  }

  /** Returns the likeliest reason why a cluster that accepts connections let a request time out. */
  String explainTimeout() {
    return mismatch()
        .orElse(
            "it answers, but no broker served a request; "
                + (protocol.equals("SSL") ? "the listener may want SASL_SSL, or " : "")
                + "the addresses in its advertised.listeners may be out of this machine's reach");
  }

  /**
   * Checks all addresses at once. A client needs only one, so there is a problem only if all fail.
   */
  private Optional<String> checkAll(SocketCheck check) {
    CompletableFuture<Optional<String>> result = new CompletableFuture<>();
    Map<String, String> problems = new ConcurrentHashMap<>();
    Set<String> distinct = new LinkedHashSet<>(addresses);
    for (String address : distinct) {
      Thread thread =
          new Thread(
              () -> {
                Optional<String> problem = checkAddress(address, check);
                problem.ifPresent(text -> problems.put(address, text));
                if (problem.isEmpty()) {
                  result.complete(problem);
                } else if (problems.size() == distinct.size()) {
                  result.complete(Optional.ofNullable(problems.get(addresses.get(0))));
                }
              },
              "lagdrill-bootstrap-check");
      thread.setDaemon(true);
      thread.start();
    }
    return result
        .completeOnTimeout(
            Optional.of("looking up the host's name timed out"), 3L * TIMEOUT_MILLIS, MILLISECONDS)
        .join();
  }

  private static Optional<String> checkAddress(String address, SocketCheck check) {
    try {
      String host = Utils.getHost(address);
      Integer port = Utils.getPort(address);
      if (host == null || port == null) {
        return Optional.of('"' + address + "\" is not HOST:PORT");
      }
      try (Socket socket = connect(host, port)) {
        socket.setSoTimeout(TIMEOUT_MILLIS);
        return check.run(socket);
      }
    } catch (UnknownHostException e) {
      return Optional.of("the host of " + address + " is unknown");
    } catch (SocketTimeoutException e) {
      return Optional.of(address + " does not answer; check the port and any firewall");
    } catch (IOException | IllegalArgumentException e) {
      return Optional.of(
          "cannot connect to %s (%s); check the host and port".formatted(address, e.getMessage()));
    }
  }

  /** Tries each address of the host, as Kafka's clients do: localhost has one for each family. */
  private static Socket connect(String host, int port) throws IOException {
    IOException failure = new UnknownHostException(host);
    for (InetAddress address : InetAddress.getAllByName(host)) {
      Socket socket = new Socket();
      try {
        socket.connect(new InetSocketAddress(address, port), TIMEOUT_MILLIS);
        return socket;
      } catch (IOException e) {
        socket.close();
        failure = e;
      }
    }
    throw failure;
  }

  private Optional<String> checkProtocol(Socket socket) throws IOException {
    DataInputStream in = new DataInputStream(socket.getInputStream());
    Optional<String> notKafka =
        Optional.of("what listens on port " + socket.getPort() + " is not a Kafka broker");
    try {
      socket.getOutputStream().write(request(API_VERSIONS, 0, 0));
      int length = in.readInt();
      if (length >>> 16 == TLS_ALERT) {
        return overTls() ? Optional.empty() : listenerRequires("TLS");
      }
      if (in.readInt() != CORRELATION_ID) {
        return notKafka;
      }
      in.skipNBytes(length - 4L);
    } catch (EOFException | SocketException closed) {
      // A proxy that terminates TLS may close a plaintext connection without an alert.
      return Optional.of(
          "port %d hung up on a Kafka request: it is not a broker's, or it wants %s than %s"
              .formatted(socket.getPort(), "another security.protocol", protocol));
    }
    if (overTls()) {
      return listenerRequires("plaintext");
    }
    if (!protocol.equals("PLAINTEXT")) {
      return Optional.empty();
    }
    // Before a login, a SASL listener serves ApiVersions and hangs up on anything else.
    socket.getOutputStream().write(request(METADATA, 1, 4));
    return in.read() < 0 ? listenerRequires("a SASL login") : Optional.empty();
  }

  private Optional<String> listenerRequires(String what) {
    return Optional.of("the listener wants " + what + ", but security.protocol is " + protocol);
  }

  /** Builds a request with an empty client id and a body of zeros. */
  private static byte[] request(short api, int version, int bodyBytes) {
    return ByteBuffer.allocate(14 + bodyBytes)
        .putInt(10 + bodyBytes)
        .putShort(api)
        .putShort((short) version)
        .putInt(CORRELATION_ID)
        .array();
  }
}
