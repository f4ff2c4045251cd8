package io.lagdrill.cli;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.file.BundledDrills;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Writes one of the bundled drills as a commented file to start from.")
final class InitCommand implements Runnable {
  private final Terminal terminal;

  @Parameters(
      arity = "0..1",
      paramLabel = "NAME",
      description = "The bundled drill. Default: quick.")
  private String name = "quick";

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description = "Where it goes, or - for standard output. Default: NAME.yaml.")
  private @Nullable Path out;

  @Option(names = "--list", description = "Lists the bundled drills.")
  private boolean list;

  InitCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    if (list) {
      for (String each : BundledDrills.names()) {
        String about =
            BundledDrills.text(each)
                .lines()
                .findFirst()
                .filter(line -> line.startsWith("#"))
                .orElse("#");
        terminal.out().printf("%-18s%s%n", each, about.substring(1).strip());
      }
      return;
    }
    String bare = name.replaceFirst("\\.ya?ml$", "");
    String text = BundledDrills.text(bare);
    Path file = requireNonNullElse(out, Path.of(bare + ".yaml"));
    if (file.toString().equals("-")) {
      terminal.out().print(text);
      terminal.out().flush();
      return;
    }
    try {
      Files.writeString(file, text, StandardOpenOption.CREATE_NEW);
    } catch (FileAlreadyExistsException e) {
      throw new UsageException(file + " exists and is left as it is; name another with --out", e);
    } catch (IOException e) {
      throw new UsageException(
          "cannot write " + file + "; check that its folder exists and is writable", e);
    }
    terminal.out().println("wrote " + file);
    terminal.err().println("next: edit it, then `lagdrill plan " + file + "`");
    terminal.err().println("bundled drills: " + String.join(", ", BundledDrills.names()));
  }
}
