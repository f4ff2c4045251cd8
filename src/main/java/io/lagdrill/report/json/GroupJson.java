package io.lagdrill.report.json;

import io.lagdrill.analysis.Analysis;
import io.lagdrill.analysis.run.RecoveryResult;
import io.lagdrill.analysis.run.RunView;
import io.lagdrill.analysis.run.TimeBreakdown;
import io.lagdrill.analysis.run.TuningPeriod;
import io.lagdrill.analysis.verdict.AuditResult;
import io.lagdrill.analysis.verdict.AuditScope;
import io.lagdrill.drill.RunNames;
import io.lagdrill.engine.GroupRecovery;
import io.lagdrill.journal.GroupAudit;
import io.lagdrill.report.text.ReportFormats;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code groups} in {@code report.json}. Its lag, time and rate are those of the
 * group's slowest recovery. Without a recovery, the lag is the peak of the whole run.
 */
record GroupJson(
    String id,
    @Nullable String table,
    String sink,
    int consumers,
    OptionalDouble peakLag,
    @Nullable Double recoverySeconds,
    OptionalDouble recoveryRate,
    int rebalances,
    @Nullable Map<String, Double> time,
    List<RecoveryJson> recoveries,
    List<TuningPeriodJson> stretches,
    @Nullable AuditJson audit) {

  static GroupJson of(Analysis analysis, String name) {
    RunView view = analysis.view();
    RunNames names = view.stored().header().names();
    String table = names.tables().get(name);
    RecoveryResult slowest = view.slowest(name).orElse(null);
    AuditResult audit = analysis.auditResult();
    return new GroupJson(
        names.group(name),
        table == null ? null : names.schema() + "." + table,
        ReportFormats.sink(view, name),
        view.consumers(name),
        slowest == null
            ? view.peakLag(name)
            : OptionalDouble.of((double) slowest.groupRecovery().peakLag()),
        slowest == null ? null : slowest.groupRecovery().seconds(),
        slowest == null ? OptionalDouble.empty() : view.rate(slowest),
        view.rebalances(name),
        TimeBreakdown.ofRecovery(view, name).map(GroupJson::shares).orElse(null),
        view.recoveries(name).stream().map(recovery -> RecoveryJson.of(view, recovery)).toList(),
        TuningPeriod.of(view, name).stream().map(TuningPeriodJson::of).toList(),
        audit.of(name).map(counts -> AuditJson.of(audit.scope(name), counts)).orElse(null));
  }

  private static Map<String, Double> shares(TimeBreakdown time) {
    Map<String, Double> shares = new LinkedHashMap<>();
    time.shares().forEach((activity, share) -> shares.put(activity.key(), share));
    return shares;
  }

  record RecoveryJson(
      String phase,
      double budgetSeconds,
      @Nullable Long startLag,
      long peakLag,
      @Nullable Double recoverySeconds,
      double joinSeconds,
      double rampSeconds,
      OptionalDouble recoveryRate,
      boolean exempt,
      @Nullable String disturbedBy,
      List<StepJson> steps) {
    static RecoveryJson of(RunView view, RecoveryResult recovery) {
      GroupRecovery group = recovery.groupRecovery();
      return new RecoveryJson(
          recovery.phase().name(),
          recovery.budgetSeconds(),
          group.startLag(),
          group.peakLag(),
          group.seconds(),
          group.joiningSeconds(),
          group.rampingSeconds(),
          view.rate(recovery),
          recovery.exempt(),
          recovery.allGroups().disturbedBy(),
          group.steps().stream()
              .map(step -> new StepJson(step.elapsed(), step.lag(), step.cap()))
              .toList());
    }
  }

  record StepJson(double elapsed, long lag, double cap) {}

  record TuningPeriodJson(double from, double to, String change, OptionalDouble rate) {
    static TuningPeriodJson of(TuningPeriod period) {
      return new TuningPeriodJson(
          period.from(), period.to(), ReportFormats.settings(period), period.rate());
    }
  }

  record AuditJson(
      String checked,
      long acknowledged,
      long unconfirmed,
      @Nullable Long stored,
      @Nullable Long pending,
      @Nullable Long lost,
      @Nullable Long duplicated,
      @Nullable Long reordered,
      @Nullable Long corrupt,
      @Nullable Long redelivered,
      @Nullable Long rejected,
      @Nullable String mostCommonRejection,
      @Nullable Long unchanged) {
    static AuditJson of(AuditScope scope, GroupAudit audit) {
      return new AuditJson(
          scope.key(),
          audit.acknowledged(),
          audit.unconfirmed(),
          audit.stored(),
          audit.pending(),
          audit.lost(),
          audit.duplicated(),
          audit.reordered(),
          audit.corrupt(),
          audit.redelivered(),
          audit.rejected(),
          audit.rejection(),
          audit.unchanged());
    }
  }
}
