package io.lagdrill.analysis;

import static java.util.stream.Collectors.toSet;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.drill.Workload;
import io.lagdrill.engine.Ending;
import io.lagdrill.engine.PhaseRecord;
import io.lagdrill.engine.RecoveryRecord;
import io.lagdrill.engine.State;
import io.lagdrill.engine.Tuning;
import io.lagdrill.journal.GroupAudit;
import io.lagdrill.journal.PartitionRow;
import io.lagdrill.journal.Progress;
import io.lagdrill.journal.RunRecord;
import io.lagdrill.protocol.GroupTally;
import io.lagdrill.protocol.LoadTally;
import io.lagdrill.protocol.Tally;
import io.lagdrill.signal.Signal;
import io.lagdrill.unit.Human;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.DoubleStream;

/** A run's record, with the questions that every part of the analysis asks of it. */
public final class Facts {
  private final RunRecord run;
  private final Tally total;
  private final Map<String, NavigableMap<Double, List<PartitionRow>>> partitions = new HashMap<>();
  private final List<Recovery> recoveries = new ArrayList<>();

  Facts(RunRecord run) {
    this.run = run;
    total = run.progress() == null ? Tally.NONE : run.progress().total();
    for (PartitionRow row : run.partitions()) {
      partitions
          .computeIfAbsent(row.group(), group -> new TreeMap<>())
          .computeIfAbsent(row.elapsed(), elapsed -> new ArrayList<>())
          .add(row);
    }
    for (PhaseRecord record : phases()) {
      RecoveryRecord whole = record.recovery();
      if (whole != null && phaseOf(record) instanceof Phase.Recovery phase) {
        double stalled = rows(record).stalled();
        drill()
            .groups()
            .forEach(
                (name, group) ->
                    recoveries.add(
                        new Recovery(
                            name,
                            phase,
                            record,
                            whole,
                            whole.degraded() && group.optional(),
                            stalled)));
      }
    }
  }

  public RunRecord run() {
    return run;
  }

  public Drill drill() {
    return run.drill();
  }

  public List<String> groups() {
    return List.copyOf(drill().groups().keySet());
  }

  /** What all processes did together. */
  public Tally total() {
    return total;
  }

  public Optional<State> state() {
    return Optional.ofNullable(run.progress()).map(Progress::state);
  }

  /** Empty for a run that is live or was killed. */
  public Optional<Ending> ending() {
    return state().map(State::ending);
  }

  public double elapsed() {
    return state().map(State::elapsed).orElse(0.0);
  }

  public boolean smoke() {
    return run.header().origin().smoke();
  }

  public List<PhaseRecord> phases() {
    return state().map(State::phases).orElse(List.of());
  }

  public Phase phaseOf(PhaseRecord record) {
    return drill().phases().get(record.index());
  }

  /** Of every group, in every recovery phase that began. */
  public List<Recovery> recoveries() {
    return List.copyOf(recoveries);
  }

  public List<Recovery> recoveries(String group) {
    return recoveries.stream().filter(recovery -> recovery.group().equals(group)).toList();
  }

  public Optional<Recovery> slowest(String group) {
    return recoveries(group).stream().max(Recovery.bySlowness());
  }

  /** The slowest of those that the budget binds. */
  public Optional<Recovery> slowest() {
    return recoveries.stream().filter(recovery -> !recovery.exempt()).max(Recovery.bySlowness());
  }

  /** All groups summed, in the recovery where that was lowest. */
  public OptionalDouble recoveryRate() {
    return recoveries.stream()
        .flatMapToDouble(recovery -> recovery.whole().together().rate().stream())
        .min();
  }

  public OptionalDouble peakLag(String group) {
    return DoubleStream.concat(
            rows().values(Signal.LAG.key(group)),
            recoveries(group).stream().mapToDouble(recovery -> recovery.landing().peakLag()))
        .max();
  }

  /** The largest lag of any group. */
  public OptionalDouble peakLag() {
    return groups().stream().flatMapToDouble(group -> peakLag(group).stream()).max();
  }

  /** Over the same window as an expectation on it. */
  public OptionalDouble peakQps() {
    return measured().averaged(Signal.DB_QPS.key(), Expectations.DATABASE_WINDOW_SECONDS).max();
  }

  public long breakerOpens() {
    return groups().stream()
        .mapToLong(group -> total.group(group).count(GroupTally.Counter.BREAKER_OPENS))
        .sum();
  }

  /** The samples of a group's partitions, by their time. */
  public NavigableMap<Double, List<PartitionRow>> partitions(String group) {
    return partitions.getOrDefault(group, Collections.emptyNavigableMap());
  }

  /** One second's reading; NaN where it is unknown. */
  double value(String column, int row) {
    return run.series().value(column, row);
  }

  /** The seconds in which a group was working off a backlog, in any recovery. */
  Rows recovering(String group) {
    List<Recovery> all = recoveries(group);
    return rows().where(row -> all.stream().anyMatch(one -> one.covers(run.series().elapsed(row))));
  }

  /** Of a group's messages, as they were sent. */
  double meanBytes(String group) {
    LoadTally.Volume volume = total.load().acknowledged(drill().topicsOf(group));
    return volume.bytes() / Math.max(1.0, (double) volume.messages());
  }

  /** A setting of a Kafka client or topic that is a number. */
  static OptionalDouble number(Map<String, String> settings, String key) {
    String text = settings.getOrDefault(key, "").strip();
    return text.matches("-?\\d{1,19}")
        ? OptionalDouble.of(Double.parseDouble(text))
        : OptionalDouble.empty();
  }

  public Optional<GroupAudit> audit(String group) {
    return new AuditResult(run).of(group);
  }

  /** A group's rebalances that the drill did not order, in some of the phases. */
  long rebalances(String group, List<PhaseRecord> phases) {
    return run.events().stream()
        .filter(event -> event.isUnorderedRebalanceOf(group))
        .filter(
            event ->
                phases.stream()
                    .anyMatch(in -> event.elapsed() > in.start() && event.elapsed() <= in.end()))
        .count();
  }

  /** Seconds for which guards held the drain back in a phase; empty if the journal does not say. */
  OptionalDouble throttled(PhaseRecord record) {
    int position = phases().indexOf(record);
    double seconds = throttledBefore(position + 1) - throttledBefore(position);
    return Double.isNaN(seconds) ? OptionalDouble.empty() : OptionalDouble.of(seconds);
  }

  private double throttledBefore(int position) {
    if (position == 0 || position == phases().size()) {
      return position == 0 ? 0 : state().orElseThrow().throttled();
    }
    return run.transitions().stream()
        .filter(state -> state.phases().size() > position)
        .mapToDouble(State::throttled)
        .findFirst()
        .orElse(Double.NaN);
  }

  /** The phases that began, by name or kind; with none named, all but warm-up. */
  List<PhaseRecord> phases(List<String> named) {
    return phases().stream().filter(record -> covers(named, phaseOf(record))).toList();
  }

  Rows rows(PhaseRecord record) {
    return rows().between(record.start(), record.end());
  }

  public int rebalances(String group) {
    return run.progress() == null ? 0 : run.progress().rebalances().getOrDefault(group, 0);
  }

  /** A group's settings as `ctl set` left them. */
  public Optional<Tuning> tuning(String group) {
    return state().map(state -> state.steering().group(group));
  }

  public int consumers(String group) {
    return tuning(group).map(Tuning::consumers).orElse(drill().group(group).consumers());
  }

  public SinkSpec sink(String group) {
    return tuning(group).map(Tuning::sink).orElse(drill().group(group).sink());
  }

  /** The consumer that a group's figures assume, in a phrase. */
  public String sinkAssumed(String name) {
    Group group = drill().group(name);
    SinkSpec sink = sink(name);
    String writes =
        sink.mode().name().toLowerCase(Locale.ROOT)
            + (sink.mode() == SinkSpec.Mode.BATCH ? " of " + sink.batch() : "");
    return group.isExternal()
        ? "your own application"
        : writes
            + (group.writesToDatabase() && sink.payload() == SinkSpec.Payload.DIGEST
                ? ", digests"
                : "")
            + (group.work().isZero() ? "" : ", " + Human.duration(group.work()) + " work");
  }

  /** Messages a second that reach a group under normal traffic. */
  double normalInflow(String group) {
    Workload workload = drill().workload();
    return workload.normalPerSecond() * drill().shareOf(group, workload.shares());
  }

  public Rows rows() {
    return Rows.of(run.series());
  }

  /** Every second but the warm-up's. */
  public Rows measured() {
    return during(List.of());
  }

  /** The seconds of some phases, by name or kind; with none named, of all but warm-up. */
  Rows during(List<String> named) {
    Set<String> names =
        drill().phases().stream()
            .filter(phase -> covers(named, phase))
            .map(Phase::name)
            .collect(toSet());
    return rows().where(row -> names.contains(run.series().phase(row)));
  }

  private static boolean covers(List<String> named, Phase phase) {
    return named.isEmpty() ? phase.kind() != Phase.Kind.WARMUP : named.stream().anyMatch(phase::is);
  }
}
