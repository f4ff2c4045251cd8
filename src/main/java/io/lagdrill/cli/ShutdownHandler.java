package io.lagdrill.cli;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Turns the first Ctrl-C, TERM or HUP into a request to stop, so that the run ends in order. A
 * second ends the process at once; the run directory is readable even then.
 *
 * <p>A shutdown hook cannot see a second signal, so this uses {@code sun.misc.Signal}, which the
 * JDK keeps for the purpose. It is reached by reflection because the compiler's warning about it
 * cannot be turned off.
 */
final class ShutdownHandler implements AutoCloseable {
  private static final Map<String, Integer> NUMBERS = Map.of("HUP", 1, "INT", 2, "TERM", 15);
  static final int EXIT_BASE = 128;

  private final Terminal terminal;
  private final Map<String, Object> replaced = new HashMap<>();
  private final AtomicReference<@Nullable String> first = new AtomicReference<>();

  ShutdownHandler(Terminal terminal) {
    this.terminal = terminal;
    for (String name : NUMBERS.keySet()) {
      try {
        Class<?> handler = Class.forName("sun.misc.SignalHandler");
        Object ours =
            Proxy.newProxyInstance(
                handler.getClassLoader(),
                new Class<?>[] {handler},
                (proxy, method, arguments) -> receive(name));
        replaced.put(name, handle(name, ours));
      } catch (ReflectiveOperationException notOnThisSystem) {
        // Without a handler, that signal ends the process as a kill would, and `resume` recovers
        // from that.
      }
    }
  }

  private static Object handle(String name, Object handler) throws ReflectiveOperationException {
    Class<?> signal = Class.forName("sun.misc.Signal");
    Method handle = signal.getMethod("handle", signal, Class.forName("sun.misc.SignalHandler"));
    return handle.invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
  }

  private @Nullable Object receive(String name) {
    if (first.compareAndSet(null, name)) {
      terminal.err().println("\nStopping in order. Ctrl-C again quits at once.");
    } else if (!name.equals("HUP")) {
      // A terminal that closes sends HUP twice, which is no request to quit at once.
      terminal
          .err()
          .println(
              "\n"
                  + "Quit on a second signal. `lagdrill report`, `resume` and `clean` work on the"
                  + " run as it is; the last two undo any fault that is still in force.");
      // This pause lets the background thread write the message.
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      Runtime.getRuntime().halt(EXIT_BASE + requireNonNull(NUMBERS.get(name)));
    }
    return null;
  }

  /** Returns the first signal that came, by the name that people know it by. */
  Optional<String> received() {
    return Optional.ofNullable(first.get())
        .map(name -> name.equals("INT") ? "Ctrl-C" : "SIG" + name);
  }

  Optional<Integer> exitCode() {
    return Optional.ofNullable(first.get())
        .map(name -> EXIT_BASE + requireNonNull(NUMBERS.get(name)));
  }

  @Override
  public void close() throws ReflectiveOperationException {
    for (Map.Entry<String, Object> handler : replaced.entrySet()) {
      handle(handler.getKey(), handler.getValue());
    }
  }
}
