package io.lagdrill.infra.sandbox;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A sandbox's directory, owned by one process at a time. Everything but the {@code env} file is in
 * {@code servers}, which only its owner can enter, and nothing else in the directory is ever
 * touched.
 */
final class SandboxDirectory implements AutoCloseable {
  private static final String SERVERS = "servers";
  private static final String LOCK = "sandbox.lock";
  private static final Duration DELETE_TIMEOUT = Duration.ofSeconds(10);

  /**
   * The directories that this process has locked. Closing any channel on a file drops the process's
   * lock on it, so this set is checked before a channel is opened.
   */
  private static final Set<Path> LOCKED_DIRECTORIES = ConcurrentHashMap.newKeySet();

  private final Path servers;
  private final FileChannel lock;
  private final Properties properties = new Properties();
  private final Set<Integer> assignedPorts = new HashSet<>();

  private SandboxDirectory(Path servers, FileChannel lock) {
    this.servers = servers;
    this.lock = lock;
  }

  static SandboxDirectory open(Path dir) {
    try {
      if (!holdsSandbox(dir)) {
        create(dir);
      }
      SandboxDirectory sandboxDirectory = lock(dir.resolve(SERVERS).toRealPath());
      if (Files.exists(sandboxDirectory.propertiesFile())) {
        sandboxDirectory.properties.load(
            new StringReader(Files.readString(sandboxDirectory.propertiesFile())));
      }
      return sandboxDirectory;
    } catch (IOException e) {
      throw new UsageException("cannot keep a sandbox in " + dir + " (" + e + ")", e);
    }
  }

  private static boolean holdsSandbox(Path dir) {
    return Files.exists(dir.resolve(SERVERS).resolve(LOCK));
  }

  private static void create(Path dir) throws IOException {
    for (String name : List.of(SERVERS, Sandbox.ENV_FILE)) {
      if (Files.exists(dir.resolve(name))) {
        throw new UsageException(
            dir.resolve(name)
                + " exists and does not belong to a sandbox; choose another directory");
      }
    }
    Files.createDirectories(dir);
    Files.createDirectory(
        dir.resolve(SERVERS),
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    Files.createFile(dir.resolve(SERVERS).resolve(LOCK));
  }

  private static SandboxDirectory lock(Path servers) throws IOException {
    if (LOCKED_DIRECTORIES.add(servers)) {
      boolean locked = false;
      try {
        FileChannel channel = FileChannel.open(servers.resolve(LOCK), StandardOpenOption.WRITE);
        locked = channel.tryLock() != null;
        if (locked) {
          return new SandboxDirectory(servers, channel);
        }
        channel.close();
      } finally {
        if (!locked) {
          LOCKED_DIRECTORIES.remove(servers);
        }
      }
    }
    throw new UsageException("the sandbox in " + servers.getParent() + " is already running");
  }

  Path resolve(String name) {
    return servers.resolve(name);
  }

  private Path propertiesFile() {
    return resolve("sandbox.properties");
  }

  /** Returns the value that an earlier start stored, or else creates one and stores it. */
  synchronized String getOrCreate(String key, Supplier<String> creator) {
    return get(key).orElseGet(() -> store(key, creator.get()));
  }

  synchronized Optional<String> get(String key) {
    return Optional.ofNullable(properties.getProperty(key));
  }

  /**
   * Returns the port stored under a key if it is free, or else a new one. A new port is below the
   * ephemeral range, so no outgoing connection takes it while its server is down.
   */
  synchronized int port(String key) {
    int port = Integer.parseInt(properties.getProperty(key, "0"));
    while (port == 0 || !assignedPorts.add(port) || !isFree(port)) {
      port = ThreadLocalRandom.current().nextInt(12_000, 32_000);
    }
    store(key, Integer.toString(port));
    return port;
  }

  private static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(InetAddress.getAllByName(Sandbox.HOST)[0], port));
      return true;
    } catch (java.net.BindException inUse) {
      return false;
    } catch (IOException e) {
      throw new DrillException("could not listen on " + Sandbox.HOST, e);
    }
  }

  private String store(String key, String value) {
    properties.setProperty(key, value);
    StringJoiner text = new StringJoiner("\n", "", "\n");
    new TreeMap<>(properties).forEach((name, stored) -> text.add(name + "=" + stored));
    write(propertiesFile(), text.toString());
    return value;
  }

  /** Replaces a file in one step with one that only its owner can read. */
  void write(Path file, String text) {
    try {
      Path staging = Files.writeString(Files.createTempFile(servers, "draft", null), text);
      Files.move(staging, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new DrillException("could not write " + file, e);
    }
  }

  static void delete(Path dir) {
    if (!holdsSandbox(dir)) {
      // A start that was killed at once leaves this directory empty; one with files in it stays.
      dir.resolve(SERVERS).toFile().delete();
      return;
    }
    try (SandboxDirectory sandboxDirectory = open(dir)) {
      deleteTree(dir.resolve(Sandbox.ENV_FILE));
      sandboxDirectory.deleteContents();
      deleteTree(sandboxDirectory.servers);
      Files.delete(dir);
    } catch (DirectoryNotEmptyException othersFiles) {
      // The directory stays, because it holds someone else's files.
    } catch (IOException e) {
      throw new DrillException("could not delete the sandbox in " + dir, e);
    }
  }

  /**
   * Deletes all but the lock, which marks the directory as a sandbox's until the end. The programs
   * of a lagdrill that was just killed may still be writing, so this retries for a while.
   */
  private void deleteContents() throws IOException {
    long deadline = System.nanoTime() + DELETE_TIMEOUT.toNanos();
    while (true) {
      try (Stream<Path> entries = Files.list(servers)) {
        for (Path entry : entries.filter(path -> !path.endsWith(LOCK)).toList()) {
          deleteTree(entry);
        }
        return;
      } catch (DirectoryNotEmptyException | NoSuchFileException | UncheckedIOException changing) {
        if (System.nanoTime() - deadline > 0) {
          throw new IOException("a program is still writing there", changing);
        }
        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      }
    }
  }

  static void deleteTree(Path root) throws IOException {
    if (Files.exists(root)) {
      try (Stream<Path> tree = Files.walk(root)) {
        for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }

  @Override
  public synchronized void close() {
    if (lock.isOpen()) {
      try {
        lock.close();
      } catch (IOException e) {
        throw new DrillException("could not unlock " + servers, e);
      } finally {
        LOCKED_DIRECTORIES.remove(servers);
      }
    }
  }
}
