package io.lagdrill.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.engine.protocol.TimelineEvent;
import io.lagdrill.journal.GroupAudit;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunProgress;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.journal.TimeSeries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A run directory as a test looks at it, while the run is live or afterwards. */
public record ObservedRun(Path path) {
  public StoredRun record() {
    return new RunDirectory(path).read();
  }

  public RunNames names() {
    return record().header().names();
  }

  /** Empty until the run has begun. */
  public String journal() {
    try {
      return new String(Files.readAllBytes(path.resolve("journal.jsonl")), UTF_8);
    } catch (IOException notYet) {
      return "";
    }
  }

  /** The texts on the timeline that hold some words. */
  public List<String> events(String words) {
    return timeline().stream().filter(text -> text.contains(words)).toList();
  }

  public GroupAudit audit(String group) {
    return record().audit().groups().get(group);
  }

  /** As of the last tick. */
  public Tally tally() {
    RunProgress progress = Files.exists(path.resolve("progress.json")) ? record().progress() : null;
    return progress == null ? Tally.NONE : progress.total();
  }

  public long count(String group, GroupTally.Counter counter) {
    return tally().group(group).count(counter);
  }

  public int rebalances() {
    return record().progress().rebalances().values().stream().mapToInt(count -> count).sum();
  }

  /** Whether a phase has lasted so many seconds. */
  public boolean into(String phase, int seconds) {
    return Files.exists(path.resolve("progress.json"))
        && values(phase, "load.rate").size() >= seconds;
  }

  /** A column's known values during a phase. */
  public List<Double> values(String phase, String column) {
    TimeSeries series = record().series();
    return IntStream.range(0, series.size())
        .filter(row -> series.phase(row).equals(phase))
        .mapToObj(row -> series.value(column, row))
        .filter(Double::isFinite)
        .toList();
  }

  /** Without a phase's first and last seconds. */
  public double mean(String phase, String column, int leftOut) {
    List<Double> values = values(phase, column);
    return values.subList(leftOut, values.size() - leftOut).stream()
        .mapToDouble(value -> value)
        .average()
        .orElseThrow();
  }

  public List<String> timeline() {
    return Files.exists(path.resolve("progress.json"))
        ? record().events().stream().map(TimelineEvent::text).toList()
        : List.of();
  }

  public boolean told(String words) {
    return !events(words).isEmpty();
  }

  /** Asserts that no file of the run, nor what a command showed, holds any of the secrets. */
  public void holdsNoneOf(Lagdrill.Result shown, String... secrets) throws IOException {
    assertThat(shown.out() + shown.err()).doesNotContain(secrets);
    try (Stream<Path> files = Files.walk(path)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(new String(Files.readAllBytes(file), UTF_8))
            .as("%s", file)
            .doesNotContain(secrets);
      }
    }
  }

  /** Asserts that a group has every acknowledged message once, in order and whole. */
  public GroupAudit storedAll(String group) {
    GroupAudit audit = audit(group);
    assertThat(List.of(audit.lost(), audit.duplicated(), audit.reordered(), audit.corrupt()))
        .as("%s", audit)
        .containsOnly(0L);
    assertThat(audit.pending()).isZero();
    assertThat(audit.stored())
        .isPositive()
        .isBetween(audit.acknowledged(), audit.acknowledged() + audit.unconfirmed());
    return audit;
  }
}
