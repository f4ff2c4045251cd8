package io.lagdrill.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.lagdrill.drill.file.DrillJsonSchema;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(description = "Prints the JSON Schema of drill files, for an editor.")
final class SchemaCommand implements Callable<Integer> {
  private final Terminal terminal;

  SchemaCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException {
    terminal
        .out()
        .println(
            new ObjectMapper()
                .writerWithDefaultPrettyPrinter()
                .writeValueAsString(DrillJsonSchema.ofDrill()));
    return ExitCode.PASS.code;
  }
}
