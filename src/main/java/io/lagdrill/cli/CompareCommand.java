package io.lagdrill.cli;

import static java.util.Objects.requireNonNull;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.compare.RunComparison;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.Share;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.report.ComparisonReport;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Compares the latest of several runs with the earlier ones.")
final class CompareCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Parameters(arity = "2..*", paramLabel = "RUN", description = "Run directories, in any order.")
  private List<Path> runs;

  @Option(
      names = "--tolerance",
      paramLabel = "SHARE",
      description = "How much slower still passes. Default: 10%%.")
  private String tolerance = "10%";

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description = "The page with the curves. Default: compare.html in the latest run.")
  private @Nullable Path out;

  @Option(names = "--json", description = "Prints JSON.")
  private boolean json;

  CompareCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    double share = OptionParser.parse("--tolerance", tolerance, Share::parse).value();
    Map<Analysis, Path> paths = new LinkedHashMap<>();
    runs.forEach(run -> paths.put(Analysis.of(new RunDirectory(run).read()), run));
    if (paths.keySet().stream().map(run -> run.view().stored().header().run()).distinct().count()
        < runs.size()) {
      throw new UsageException("the same run is named twice");
    }
    if (out != null
        && (Files.isDirectory(out)
            || !Files.isWritable(out.toAbsolutePath().resolve("..").normalize()))) {
      throw new UsageException(
          "--out takes a file in a directory that can be written, such as compare.html");
    }
    RunComparison comparison = new RunComparison(paths.keySet(), share);
    ComparisonReport report = new ComparisonReport(comparison);
    terminal.out().println(json ? report.json() : report.text());
    Path page =
        out != null ? out : requireNonNull(paths.get(comparison.latest())).resolve("compare.html");
    try {
      RunDirectory.replaceAndSync(page, report.html());
      (json ? terminal.err() : terminal.out()).println("\nCurves: " + page);
    } catch (DrillException e) {
      terminal.err().println(page + " cannot be written; --out names another file for the curves");
    }
    return ExitCode.of(comparison.verdict()).code;
  }
}
