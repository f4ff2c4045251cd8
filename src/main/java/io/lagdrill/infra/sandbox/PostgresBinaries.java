package io.lagdrill.infra.sandbox;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.SandboxSpec;
import java.io.BufferedInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.tukaani.xz.XZInputStream;

/** Chooses between the machine's own PostgreSQL and the one inside the jar. */
final class PostgresBinaries {
  private static final int MIN_MAJOR_VERSION = 14;
  private static final Pattern VERSION = Pattern.compile("\\(PostgreSQL\\) (\\d+)");

  /** Packages that are not on the PATH install one directory for each version under these. */
  private static final List<String> INSTALL_ROOTS =
      List.of("/usr/lib/postgresql", "/usr", "/opt/homebrew/opt", "/usr/local/opt");

  private PostgresBinaries() {}

  /**
   * Returns the directory that holds {@code postgres} and {@code initdb}.
   *
   * @param major the version that wrote the data, if there is data
   */
  static Path choose(SandboxSpec.Programs wanted, OptionalInt major, Path unpackTo)
      throws IOException {
    if (wanted == SandboxSpec.Programs.AUTO && !Files.exists(unpackTo)) {
      for (Path bin : installed()) {
        int version = majorVersion(bin);
        if (version >= MIN_MAJOR_VERSION
            && version == major.orElse(version)
            && hasStatementStatistics(bin)) {
          return bin;
        }
      }
    }
    if (!Files.exists(unpackTo)) {
      if (major.isPresent()) {
        throw new UsageException(
            "this sandbox's data needs the machine's own PostgreSQL "
                + major.getAsInt()
                + "; install it, and leave sandbox.postgres at auto");
      }
      unpack(unpackTo);
    }
    return unpackTo.resolve("bin");
  }

  /** Returns the installed bin directories: the one on the PATH first, then the newest. */
  private static List<Path> installed() throws IOException {
    List<Path> programs = new ArrayList<>();
    SystemPrograms.onPath("initdb").ifPresent(programs::add);
    for (String root : INSTALL_ROOTS) {
      File[] versions =
          new File(root)
              .listFiles((in, name) -> name.matches("\\d+|pgsql-\\d+|postgresql(@\\d+)?"));
      Arrays.stream(requireNonNullElse(versions, new File[0]))
          .sorted(Comparator.reverseOrder())
          .map(version -> version.toPath().resolve("bin/initdb"))
          .filter(Files::isExecutable)
          .forEach(programs::add);
    }
    List<Path> directories = new ArrayList<>();
    for (Path initdb : programs) {
      directories.add(requireNonNull(initdb.toRealPath().getParent()));
    }
    return directories;
  }

  private static int majorVersion(Path bin) {
    Matcher version =
        VERSION.matcher(
            SystemPrograms.outputOf(List.of(bin.resolve("postgres").toString(), "-V")).orElse(""));
    return version.find() ? Integer.parseInt(version.group(1)) : 0;
  }

  /** Some distributions package the extensions apart from the server. */
  private static boolean hasStatementStatistics(Path bin) {
    return Stream.of("lib", "lib/postgresql", "lib/postgresql@14", "lib64/pgsql")
        .map(bin::resolveSibling)
        .flatMap(
            lib -> Stream.of(".so", ".dylib").map(end -> lib.resolve("pg_stat_statements" + end)))
        .anyMatch(Files::exists);
  }

  private static void unpack(Path target) throws IOException {
    String system = System.getProperty("os.name").startsWith("Mac") ? "darwin" : "linux";
    String arch = System.getProperty("os.arch");
    String platform =
        system + "-" + Map.of("amd64", "x86_64", "aarch64", "arm_64").getOrDefault(arch, arch);
    InputStream archive =
        PostgresBinaries.class.getResourceAsStream("/postgres-" + platform + ".txz");
    if (archive == null) {
      throw new UsageException(
          "this jar was built on another platform and holds no PostgreSQL for "
              + platform
              + "; install PostgreSQL "
              + MIN_MAJOR_VERSION
              + " or later, or build lagdrill on this machine");
    }
    Path staging = target.resolveSibling(target.getFileName() + ".new");
    SandboxDirectory.deleteTree(staging);
    try (TarArchiveInputStream tar =
        new TarArchiveInputStream(new XZInputStream(new BufferedInputStream(archive)))) {
      for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        Path path = entry.resolveIn(staging);
        Files.createDirectories(entry.isDirectory() ? path : requireNonNull(path.getParent()));
        if (entry.isSymbolicLink()) {
          Files.createSymbolicLink(path, Path.of(entry.getLinkName()));
        } else if (entry.isFile()) {
          Files.copy(tar, path);
          path.toFile().setExecutable((entry.getMode() & 0100) != 0, false);
        }
      }
    }
    Files.move(staging, target);
  }
}
