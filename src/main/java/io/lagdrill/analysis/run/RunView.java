package io.lagdrill.analysis.run;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.drill.Workload;
import io.lagdrill.engine.DrillEnding;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.GroupSettings;
import io.lagdrill.engine.PhaseState;
import io.lagdrill.engine.RecoveryState;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.engine.protocol.LoadTally;
import io.lagdrill.engine.protocol.Tally;
import io.lagdrill.engine.search.SearchState;
import io.lagdrill.engine.search.SearchStep;
import io.lagdrill.journal.PartitionRow;
import io.lagdrill.journal.RunProgress;
import io.lagdrill.journal.StoredRun;
import io.lagdrill.journal.TimeSeries;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** Wraps a stored run with the queries that all parts of the analysis share. */
public final class RunView {
  /** Postgres reports its counters in steps, so its rates are averaged over this many seconds. */
  public static final int DATABASE_WINDOW_SECONDS = 10;

  private final StoredRun stored;
  private final Tally total;
  private final Map<String, NavigableMap<Double, List<PartitionRow>>> partitions = new HashMap<>();
  private final List<RecoveryResult> recoveries = new ArrayList<>();
  private final Disturbances disturbances = new Disturbances(this);
  private final Map<Map.Entry<String, Double>, Optional<Collection<Long>>> lagsByConsumer =
      new HashMap<>();
  private @Nullable SeriesSlice allRows;
  private @Nullable Harm harm;

  public RunView(StoredRun stored) {
    this.stored = stored;
    total = stored.total();
    for (PartitionRow row : stored.partitions()) {
      partitions
          .computeIfAbsent(row.group(), group -> new TreeMap<>())
          .computeIfAbsent(row.elapsed(), elapsed -> new ArrayList<>())
          .add(row);
    }
    for (PhaseState phaseState : phases()) {
      RecoveryState allGroups = phaseState.recovery();
      if (allGroups != null && phaseOf(phaseState) instanceof Phase.Recovery phase) {
        double stalled = rows(phaseState).stalledSeconds();
        drill()
            .groups()
            .forEach((name, group) ->
                recoveries.add(
                    new RecoveryResult(
                        name,
                        phase,
                        phaseState,
                        allGroups,
                        allGroups.degraded() && group.optional(),
                        stalled)));
      }
    }
  }

  public StoredRun stored() {
    return stored;
  }

  public Drill drill() {
    return stored.drill();
  }

  public List<String> groups() {
    return List.copyOf(drill().groups().keySet());
  }

  /** Returns the tallies of all processes, summed. */
  public Tally total() {
    return total;
  }

  public Optional<EngineState> state() {
    return Optional.ofNullable(stored.progress()).map(RunProgress::state);
  }

  /** Returns how the drill ended, or empty if it is still running or was killed. */
  public Optional<DrillEnding> ending() {
    return state().map(EngineState::ending);
  }

  public double elapsed() {
    return state().map(EngineState::elapsed).orElse(0.0);
  }

  public boolean smoke() {
    return stored.header().origin().smoke();
  }

  public List<PhaseState> phases() {
    return state().map(EngineState::phases).orElse(List.of());
  }

  public Phase phaseOf(PhaseState phaseState) {
    return drill().phases().get(phaseState.index());
  }

  /** Returns a result for each group in each recovery phase that began. */
  public List<RecoveryResult> recoveries() {
    return List.copyOf(recoveries);
  }

  public List<RecoveryResult> recoveries(String group) {
    return recoveries.stream().filter(recovery -> recovery.group().equals(group)).toList();
  }

  public Optional<RecoveryResult> slowest(String group) {
    return recoveries(group).stream().max(RecoveryResult.bySlowness());
  }

  /** Returns the slowest recovery of any group that is not exempt from the budget. */
  public Optional<RecoveryResult> slowest() {
    return recoveries.stream()
        .filter(recovery -> !recovery.exempt())
        .max(RecoveryResult.bySlowness());
  }

  /** Returns the combined drain rate of all groups, in the recovery where it was lowest. */
  public OptionalDouble recoveryRate() {
    return phases().stream()
        .flatMapToDouble(phase -> SustainedRate.combined(this, phase).stream())
        .min();
  }

  /** Returns the sustained rate of a group in one recovery. */
  public OptionalDouble rate(RecoveryResult recovery) {
    return SustainedRate.of(this, recovery);
  }

  public Disturbances disturbances() {
    return disturbances;
  }

  public Optional<SearchState> search() {
    return state().map(EngineState::search);
  }

  /** Returns the hold that confirmed the safe rate, if the run is a search that found one. */
  public Optional<SearchStep> confirmedStep() {
    return search().flatMap(SearchState::confirmedStep);
  }

  public Harm harm() {
    if (harm == null) {
      harm = Harm.of(this);
    }
    return harm;
  }

  /** Returns the seconds of one recovery in which its group was behind. */
  public SeriesSlice rows(RecoveryResult recovery) {
    double start = recovery.phaseState().start();
    return rows().between(start, start + recovery.seconds());
  }

  /**
   * Returns whether the run timed a group's retries and its quota holds, which format 1 does not.
   */
  public boolean timedWaits(String group) {
    return stored
        .series()
        .columns()
        .contains(TimeSeries.count(GroupTally.Counter.THROTTLED_NANOS, group));
  }

  public OptionalDouble peakLag(String group) {
    return DoubleStream.concat(
            rows().values(Signal.LAG.key(group)),
            recoveries(group).stream().mapToDouble(recovery -> recovery.groupRecovery().peakLag()))
        .max();
  }

  /** Returns the largest lag of any group. */
  public OptionalDouble peakLag() {
    return groups().stream().flatMapToDouble(group -> peakLag(group).stream()).max();
  }

  /** Returns the highest average of `db.qps`, over the same window that expectations use. */
  public OptionalDouble peakQps() {
    return outsideWarmUp().movingAverages(Signal.DB_QPS.key(), DATABASE_WINDOW_SECONDS).max();
  }

  public long breakerOpens() {
    return groups().stream()
        .mapToLong(group -> total.group(group).count(GroupTally.Counter.BREAKER_OPENS))
        .sum();
  }

  /** Returns the samples of a group's partitions, keyed by elapsed seconds. */
  public NavigableMap<Double, List<PartitionRow>> partitions(String group) {
    return partitions.getOrDefault(group, Collections.emptyNavigableMap());
  }

  /**
   * Returns the lag of each of a group's consumers in the last sample by a time, if every partition
   * had an owner then.
   */
  Optional<Collection<Long>> lagsByConsumer(String group, double elapsed) {
    Map.Entry<Double, List<PartitionRow>> sample = partitions(group).floorEntry(elapsed + 0.01);
    if (sample == null) {
      return Optional.empty();
    }
    return lagsByConsumer.computeIfAbsent(
        Map.entry(group, sample.getKey()),
        _ -> {
          Map<String, Long> lags =
              sample.getValue().stream()
                  .collect(toMap(PartitionRow::owner, PartitionRow::lag, Long::sum));
          return lags.containsKey("") ? Optional.empty() : Optional.of(lags.values());
        });
  }

  /** Returns one second's reading, or NaN if it is unknown. */
  public double value(String column, int row) {
    return stored.series().value(column, row);
  }

  /** Returns the seconds in which a group was draining a backlog, in any recovery. */
  public SeriesSlice recovering(String group) {
    List<RecoveryResult> all = recoveries(group);
    return rows()
        .where(row -> all.stream().anyMatch(one -> one.covers(stored.series().elapsed(row))));
  }

  /** Returns the mean size of the messages that were sent to a group's topics. */
  public double meanBytes(String group) {
    LoadTally.Volume volume = total.load().acknowledged(drill().topicsOf(group));
    return volume.bytes() / Math.max(1.0, (double) volume.messages());
  }

  /**
   * Returns a numeric setting of a Kafka client or topic, or empty if it is not set to a number.
   */
  public static OptionalDouble numericSetting(Map<String, String> settings, String key) {
    String text = settings.getOrDefault(key, "").strip();
    return text.matches("-?\\d{1,19}")
        ? OptionalDouble.of(Double.parseDouble(text))
        : OptionalDouble.empty();
  }

  /** Counts a group's rebalances that the drill did not cause, in the given phases. */
  public long rebalances(String group, List<PhaseState> phases) {
    return stored.events().stream()
        .filter(event -> event.isUnplannedRebalanceOf(group))
        .filter(event ->
            phases.stream()
                .anyMatch(in -> event.elapsed() > in.start() && event.elapsed() <= in.end()))
        .count();
  }

  /**
   * Returns the seconds for which guards throttled the drain in a phase, if the journal has them.
   */
  public OptionalDouble throttledSeconds(PhaseState phaseState) {
    int position = phases().indexOf(phaseState);
    double seconds = throttledBefore(position + 1) - throttledBefore(position);
    return Double.isNaN(seconds) ? OptionalDouble.empty() : OptionalDouble.of(seconds);
  }

  private double throttledBefore(int position) {
    if (position == 0 || position == phases().size()) {
      return position == 0 ? 0 : state().orElseThrow().throttledSeconds();
    }
    return stored.transitions().stream()
        .filter(state -> state.phases().size() > position)
        .mapToDouble(EngineState::throttledSeconds)
        .findFirst()
        .orElse(Double.NaN);
  }

  /**
   * Returns the started phases with the given names or kinds. An empty list means all but warm-up.
   */
  public List<PhaseState> phases(List<String> named) {
    return phases().stream().filter(phaseState -> covers(named, phaseOf(phaseState))).toList();
  }

  public SeriesSlice rows(PhaseState phaseState) {
    return rows().between(phaseState.start(), phaseState.end());
  }

  public int rebalances(String group) {
    return stored.progress() == null ? 0 : stored.progress().rebalances().getOrDefault(group, 0);
  }

  /** Returns a group's settings after the last `ctl set`. */
  public Optional<GroupSettings> settings(String group) {
    return state().map(state -> state.overrides().group(group));
  }

  public int consumers(String group) {
    return settings(group).map(GroupSettings::consumers).orElse(drill().group(group).consumers());
  }

  public SinkSpec sink(String group) {
    return settings(group).map(GroupSettings::sink).orElse(drill().group(group).sink());
  }

  /** Returns the messages a second that reach a group under normal traffic. */
  public double normalInflow(String group) {
    Workload workload = drill().workload();
    return workload.normalPerSecond() * drill().shareOf(group, workload.shares());
  }

  public SeriesSlice rows() {
    if (allRows == null) {
      allRows = SeriesSlice.of(stored.series());
    }
    return allRows;
  }

  /** Returns every second outside warm-up. */
  public SeriesSlice outsideWarmUp() {
    return during(List.of());
  }

  /**
   * Returns the seconds of the phases with the given names or kinds. An empty list means all but
   * warm-up.
   */
  public SeriesSlice during(List<String> named) {
    Set<String> names =
        drill().phases().stream()
            .filter(phase -> covers(named, phase))
            .map(Phase::name)
            .collect(toSet());
    return rows().where(row -> names.contains(stored.series().phase(row)));
  }

  private static boolean covers(List<String> named, Phase phase) {
    return named.isEmpty() ? phase.kind() != Phase.Kind.WARMUP : named.stream().anyMatch(phase::is);
  }
}
