package io.lagdrill.drill;

import io.lagdrill.core.unit.Count;
import io.lagdrill.core.unit.CountOrShare;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.core.unit.Share;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One entry of {@code phases}. A phase without a name is named after its kind. */
public sealed interface Phase {
  /** The kind of a phase, which is its key in a drill file. */
  enum Kind {
    WARMUP,
    STEADY,
    BACKLOG,
    RECOVERY,
    SEARCH;

    public String key() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  Kind kind();

  String name();

  Rate rate();

  Duration ramp();

  Map<String, Share> shares();

  @Nullable Duration timeout();

  /** Returns whether an entry of {@code during} selects this phase. */
  default boolean is(String nameOrKind) {
    return nameOrKind.equals(name()) || nameOrKind.equals(kind().key());
  }

  /** Returns the phase's {@code for}, if it has one. */
  default @Nullable Duration length() {
    return null;
  }

  /** Returns whether this is a recovery, or the search that takes the place of one. */
  default boolean drainsBacklog() {
    return kind() == Kind.RECOVERY || kind() == Kind.SEARCH;
  }

  /** Returns how the brokers' cache is dropped before the phase. */
  default ColdStart cold() {
    return ColdStart.OFF;
  }

  /** A phase of light load with consumers running, which the capacity figures leave out. */
  record Warmup(
      @Setting(defaultValue = "warmup", value = "Tells a repeat of this kind apart.") String name,
      @Setting(defaultValue = "60%", value = "A share of `workload.rate`, a rate, or `max`.")
          Rate rate,
      @Setting(scaled = true, defaultValue = "0", value = "Time taken to reach the rate.")
          Duration ramp,
      @Setting("Shifts the topic mix.") Map<String, Share> shares,
      @Setting(min = "1ms", scaled = true, value = "Ends the drill if the phase lasts longer.")
          @Nullable Duration timeout,
      @Setting(min = "1ms", scaled = true, key = "for", value = "Its length.") Duration length)
      implements Phase {
    @Override
    public Kind kind() {
      return Kind.WARMUP;
    }
  }

  /** A phase of normal traffic with consumers running. */
  record Steady(
      @Setting(defaultValue = "steady", value = "Tells a repeat of this kind apart.") String name,
      @Setting(defaultValue = "100%", value = "A share of `workload.rate`, a rate, or `max`.")
          Rate rate,
      @Setting(scaled = true, defaultValue = "0", value = "Time taken to reach the rate.")
          Duration ramp,
      @Setting("Shifts the topic mix.") Map<String, Share> shares,
      @Setting(min = "1ms", scaled = true, value = "Ends the drill if the phase lasts longer.")
          @Nullable Duration timeout,
      @Setting(min = "1ms", scaled = true, key = "for", value = "Its length.") Duration length)
      implements Phase {
    @Override
    public Kind kind() {
      return Kind.STEADY;
    }
  }

  /**
   * A phase that builds lag. It has {@code until}, {@code length} or both, and ends at the first.
   */
  record Backlog(
      @Setting(defaultValue = "backlog", value = "Tells a repeat of this kind apart.") String name,
      @Setting(defaultValue = "200%", value = "A share of `workload.rate`, a rate, or `max`.")
          Rate rate,
      @Setting(scaled = true, defaultValue = "0", value = "Time taken to reach the rate.")
          Duration ramp,
      @Setting("Shifts the topic mix.") Map<String, Share> shares,
      @Setting(
              min = "1ms",
              scaled = true,
              value =
                  "Left out, three times its planned length, with `max` taken as normal traffic.")
          @Nullable Duration timeout,
      @Setting(min = "1ms", scaled = true, key = "for", value = "Ends it after this long.")
          @Nullable Duration length,
      @Setting(min = "1", scaled = true, value = "Ends it at this lag.") @Nullable Count until,
      @Setting("The group whose lag counts. Left out, the largest.") @Nullable String group,
      @Setting(
              defaultValue = "paused",
              value =
                  "`paused` (still in the group), `stopped`, `running`, or a rate for each group."
                      + " In a map by group, one that is left out is paused.")
          ConsumersByGroup consumers)
      implements Phase {
    @Override
    public Kind kind() {
      return Kind.BACKLOG;
    }
  }

  /** A phase that drains the backlog against a budget. */
  record Recovery(
      @Setting(defaultValue = "recovery", value = "Tells a repeat of this kind apart.") String name,
      @Setting(defaultValue = "0", value = "Live traffic: a share of `workload.rate`, or a rate.")
          Rate rate,
      @Setting(
              scaled = true,
              defaultValue = "0",
              value = "Time taken to reach the rate, after any taper.")
          Duration ramp,
      @Setting("Shifts the topic mix.") Map<String, Share> shares,
      @Setting(min = "1ms", scaled = true, value = "Left out, twice the budget.")
          @Nullable Duration timeout,
      @Setting(min = "1ms", scaled = true, value = "The time in which every group must catch up.")
          Duration budget,
      @Setting("Cuts the previous rate for a while before `rate` applies.") @Nullable Taper taper,
      @Setting("Slows each group as its own lag shrinks.") List<Step> steps,
      @Setting(
              content = Setting.Content.COMMAND,
              smoke = Setting.Smoke.EXTERNAL,
              defaultValue = "false",
              value =
                  "Drops the brokers' page cache first: `true` on the sandbox, `auto` for `true`"
                      + " where that works, or a command.")
          ColdStart cold)
      implements Phase {
    @Override
    public Kind kind() {
      return Kind.RECOVERY;
    }
  }

  /**
   * The phase that `lagdrill safe-rate` puts in the place of a recovery. It follows a backlog, and
   * no drill file has one.
   */
  record Search(
      @Setting("The recovery's name, or `search`.") String name,
      @Setting("The recovery's live traffic.") Rate rate,
      @Setting("The recovery's topic mix.") Map<String, Share> shares,
      @Setting("Ends the search without an answer.") Duration timeout,
      @Setting("The recovery's budget, which the answer is held against.") Duration budget,
      @Setting(content = Setting.Content.COMMAND, value = "The recovery's `cold`.") ColdStart cold)
      implements Phase {

    @Override
    public Kind kind() {
      return Kind.SEARCH;
    }

    @Override
    public Duration ramp() {
      return Duration.ZERO;
    }

    /** What applies during a recovery applies during the search too. */
    @Override
    public boolean is(String nameOrKind) {
      return Phase.super.is(nameOrKind) || nameOrKind.equals(Kind.RECOVERY.key());
    }
  }

  /** The consumers' activity while a backlog builds. The rate applies only if they are running. */
  record Consumers(ConsumerActivity activity, Rate rate) {
    public static final Consumers PAUSED = new Consumers(ConsumerActivity.PAUSED, Rate.MAX);

    public static final Consumers UNLIMITED = new Consumers(ConsumerActivity.RUNNING, Rate.MAX);

    public boolean running() {
      return activity == ConsumerActivity.RUNNING;
    }
  }

  /**
   * What each group does while a backlog builds. {@code others} applies to those that are not
   * named.
   */
  record ConsumersByGroup(Map<String, Consumers> named, Consumers others) {

    public static ConsumersByGroup all(Consumers consumers) {
      return new ConsumersByGroup(Map.of(), consumers);
    }

    public Consumers of(String group) {
      return named.getOrDefault(group, others);
    }

    public boolean anyRunning() {
      return others.running() || named.values().stream().anyMatch(Consumers::running);
    }

    public ConsumersByGroup withoutRates() {
      Map<String, Consumers> unlimited = new LinkedHashMap<>(named);
      unlimited.replaceAll((group, consumers) -> new Consumers(consumers.activity(), Rate.MAX));
      return new ConsumersByGroup(unlimited, new Consumers(others.activity(), Rate.MAX));
    }
  }

  /** The start of a recovery, during which the previous rate is reduced. */
  record Taper(
      @Setting(max = "100%", value = "The share by which the previous rate is cut.") Share by,
      @Setting(min = "1ms", scaled = true, key = "for", value = "For how long.") Duration length) {}

  /** A step that slows a group down once its lag is below a threshold. */
  record Step(
      @Setting(scaled = true, value = "A lag, or a share of the group's lag when recovery began.")
          CountOrShare below,
      @Setting(
              min = "1%",
              max = "100%",
              value = "The share of its peak speed above live traffic that the group keeps.")
          Share speed) {}
}
