package io.lagdrill.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lagdrill.cli.Lagdrill;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.logging.LogManager;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Runs each drill of benchmark/forecasts twice, the second time with a backlog that is {@code
 * x-factor} times as large, and holds the first run's forecast against the second run's time.
 */
public final class BackTest {
  private static final Path SETUPS = Path.of("benchmark", "forecasts");
  private static final Path RUNS = Path.of("target", "backtest");
  private static final Pattern FACTOR = Pattern.compile("(?m)^x-factor: (\\d+)");

  private record Result(
      String setup, int factor, double drillSeconds, double real, JsonNode forecast) {
    double expected() {
      return forecast.get("recovery_seconds").asDouble();
    }

    double low() {
      return forecast.get("recovery_seconds_low").asDouble();
    }

    double high() {
      return forecast.get("recovery_seconds_high").asDouble(Double.POSITIVE_INFINITY);
    }

    double error() {
      return expected() / real - 1;
    }

    boolean inRange() {
      return low() <= real && real <= high();
    }

    String row() {
      String range =
          Double.isFinite(high())
              ? "%.0f to %.0f s".formatted(low(), high())
              : "at least %.0f s".formatted(low());
      return "| `%s` | %.0f s | %d | %.0f s | %s | %.0f s | %+.0f%%%s |"
          .formatted(
              setup,
              drillSeconds,
              factor,
              expected(),
              range,
              real,
              100 * error(),
              inRange() ? "" : ", outside");
    }
  }

  private BackTest() {}

  public static void main(String[] args) throws Exception {
    LogManager.getLogManager().reset();
    List<String> chosen = new ArrayList<>(List.of(args));
    if (chosen.equals(List.of("causes"))) {
      System.exit(AdviceBenchmark.run() ? 0 : 1);
    }
    boolean reuse = chosen.remove("--reuse");
    List<Result> tuned = run(SETUPS, chosen, reuse);
    List<Result> heldOut = run(SETUPS.resolve("held-out"), chosen, reuse);
    if (tuned.isEmpty() && heldOut.isEmpty()) {
      System.err.println(
          "usage: benchmark/backtest [--reuse] [SETUP...]; the setups are in " + SETUPS);
      System.exit(2);
    }
    boolean met = print("The setups that the model was tuned on", tuned);
    print("The setups that were held out", heldOut);
    System.exit(met ? 0 : 1);
  }

  private static List<Result> run(Path setups, List<String> chosen, boolean reuse)
      throws Exception {
    List<Result> results = new ArrayList<>();
    try (Stream<Path> files = Files.list(setups)) {
      for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
        String name = file.getFileName().toString().replace(".yaml", "");
        if (chosen.isEmpty() || chosen.contains(name)) {
          results.add(run(name, file, reuse));
          System.err.println(results.getLast().row());
        }
      }
    }
    return results;
  }

  private static Result run(String name, Path file, boolean reuse) throws Exception {
    int factor =
        Integer.parseInt(
            FACTOR.matcher(Files.readString(file)).results().findFirst().orElseThrow().group(1));
    Path small = RUNS.resolve(name + "-small");
    JsonNode drilled = drill(file, small, reuse);
    JsonNode real =
        drill(
            file,
            RUNS.resolve(name + "-large"),
            reuse,
            "--set",
            "phases.backlog.until=" + factor * drilled.get("start_lag").asLong());
    String forecast =
        Lagdrill.run("forecast", small, "--json", "--backlog", real.get("start_lag").asLong())
            .exits(0)
            .out();
    return new Result(
        name,
        factor,
        drilled.get("recovery_seconds").asDouble(),
        real.get("recovery_seconds").asDouble(),
        new ObjectMapper().readTree(forecast).at("/groups/g"));
  }

  /** Runs a drill on a sandbox of its own, and returns the recovery of its group {@code g}. */
  private static JsonNode drill(Path file, Path out, boolean reuse, String... options)
      throws Exception {
    if (!reuse || !Files.exists(out.resolve("report.json"))) {
      BenchmarkServers.delete(out);
      BenchmarkServers.finish(BenchmarkServers.start(Map.of(), "sync"));
      Stream<String> command =
          Stream.of("./lagdrill", "run", file.toString(), "--yes", "--out", out.toString());
      BenchmarkServers.finish(
          BenchmarkServers.start(
              Map.of(), Stream.concat(command, Stream.of(options)).toArray(String[]::new)));
    }
    return Lagdrill.report(out).at("/groups/g/recoveries/0");
  }

  /** Prints a table with its summary, and returns whether the results meet the targets. */
  private static boolean print(String title, List<Result> results) {
    if (results.isEmpty()) {
      return true;
    }
    System.out.println(
        "\n"
            + title
            + ":\n\n"
            + "| setup | drill | times | forecast | range | real | error |\n"
            + "| --- | --- | --- | --- | --- | --- | --- |");
    results.forEach(result -> System.out.println(result.row()));
    double[] errors =
        results.stream().mapToDouble(result -> Math.abs(result.error())).sorted().toArray();
    double median = (errors[(errors.length - 1) / 2] + errors[errors.length / 2]) / 2;
    double worst = errors[errors.length - 1];
    long inside = results.stream().filter(Result::inRange).count();
    long open = results.stream().filter(result -> Double.isInfinite(result.high())).count();
    double widest =
        results.stream()
            .mapToDouble(result -> result.high() / result.low())
            .filter(Double::isFinite)
            .max()
            .orElse(1);
    System.out.printf(
        "%n%d of %d are inside their range. The median error is %.1f%%, and the worst %.1f%%. Open"
            + " ranges: %d. The widest of the others spans a factor of %.2f.%n",
        inside, results.size(), 100 * median, 100 * worst, open, widest);
    return inside >= results.size() - 1
        && median <= 0.1
        && worst <= 0.3
        && open <= 2
        && widest <= 2;
  }
}
