package io.lagdrill.cli;

import static java.util.Objects.requireNonNull;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.Trend;
import io.lagdrill.error.Failure;
import io.lagdrill.error.Refusal;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.report.TrendReport;
import io.lagdrill.unit.Share;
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

@Command(description = "Holds the latest of some runs against the earlier ones.")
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
    double share = Typing.parse("--tolerance", tolerance, Share::parse).value();
    Map<Analysis, Path> paths = new LinkedHashMap<>();
    runs.forEach(run -> paths.put(Analysis.of(new RunDirectory(run).read()), run));
    if (paths.keySet().stream().map(run -> run.facts().run().header().run()).distinct().count()
        < runs.size()) {
      throw new Refusal("the same run is named twice");
    }
    if (out != null
        && (Files.isDirectory(out)
            || !Files.isWritable(out.toAbsolutePath().resolve("..").normalize()))) {
      throw new Refusal(
          "--out takes a file in a directory that can be written, such as compare.html");
    }
    Trend trend = new Trend(paths.keySet(), share);
    TrendReport report = new TrendReport(trend);
    terminal.out().println(json ? report.json() : report.text());
    Path page =
        out != null ? out : requireNonNull(paths.get(trend.latest())).resolve("compare.html");
    try {
      RunDirectory.replace(page, report.html());
      (json ? terminal.err() : terminal.out()).println("\nCurves: " + page);
    } catch (Failure e) {
      terminal.err().println(page + " cannot be written; --out names another file for the curves");
    }
    return Exit.of(trend.verdict()).code;
  }
}
