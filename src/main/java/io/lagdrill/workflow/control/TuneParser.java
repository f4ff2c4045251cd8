package io.lagdrill.workflow.control;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.SinkMode;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.drill.file.SettingValues;
import io.lagdrill.engine.GroupSettings;
import io.lagdrill.journal.RunProgress;
import io.lagdrill.journal.StoredRun;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns the assignments of `ctl set` into requests. */
public final class TuneParser {
  private static final Pattern ASSIGNMENT =
      Pattern.compile(
          "(?i)groups\\.(.+?)\\.(consumers|max_rate|sink\\.(?:batch|pool|mode))\\s*=\\s*(.*)");

  private TuneParser() {}

  /**
   * Returns one request for each group that the assignments change. One wrong assignment refuses
   * them all.
   */
  public static List<ControlRequest> requests(StoredRun stored, List<String> assignments) {
    RunProgress progress = stored.progress();
    if (progress == null) {
      throw new UsageException("the drill has not begun yet");
    }
    Drill drill = stored.drill();
    Map<String, ControlRequest> requests = new LinkedHashMap<>();
    for (String assignment : assignments) {
      Matcher parts = ASSIGNMENT.matcher(assignment.strip());
      if (!parts.matches()) {
        throw new UsageException(
            "cannot set \""
                + assignment
                + "\" while a drill runs: the keys are groups.NAME. and then consumers, max_rate,"
                + " sink.batch, sink.pool or sink.mode");
      }
      String group = parts.group(1);
      if (!drill.groups().containsKey(group) || drill.group(group).isExternal()) {
        throw new UsageException(
            "lagdrill runs no group \"%s\" in this drill; its groups are %s"
                .formatted(group, String.join(", ", drill.groups().keySet())));
      }
      ControlRequest earlier = requests.get(group);
      GroupSettings groupSettings =
          earlier == null
              ? progress.state().overrides().group(group)
              : requireNonNull(earlier.tuning());
      try {
        GroupSettings changed =
            change(
                drill,
                group,
                groupSettings,
                parts.group(2).toLowerCase(Locale.ROOT),
                parts.group(3));
        requests.put(
            group,
            new ControlRequest(
                ControlRequest.Verb.SET,
                (earlier == null ? "" : earlier.text() + " ") + assignment,
                null,
                group,
                changed));
      } catch (IllegalArgumentException e) {
        throw new UsageException(assignment + ": " + e.getMessage(), e);
      }
    }
    return List.copyOf(requests.values());
  }

  private static GroupSettings change(
      Drill drill, String group, GroupSettings was, String key, String value) {
    SinkSpec sink = was.sink();
    if (key.startsWith("sink.") && !drill.group(group).writesToDatabase()) {
      throw new IllegalArgumentException("this group writes to no database");
    }
    return switch (key) {
      case "consumers" ->
          new GroupSettings(
              SettingValues.integer(Group.class, "consumers", value), was.maxRate(), sink);
      case "max_rate" ->
          new GroupSettings(
              was.consumers(),
              GroupSettings.perSecond(drill, group, value.isEmpty() ? Rate.MAX : Rate.parse(value)),
              sink);
      case "sink.batch" ->
          new GroupSettings(
              was.consumers(),
              was.maxRate(),
              sink.tuned(
                  sink.mode(), SettingValues.integer(SinkSpec.class, "batch", value), sink.pool()));
      case "sink.pool" ->
          new GroupSettings(
              was.consumers(),
              was.maxRate(),
              sink.tuned(
                  sink.mode(),
                  sink.batch(),
                  value.isEmpty() ? null : SettingValues.integer(SinkSpec.class, "pool", value)));
      default ->
          new GroupSettings(
              was.consumers(),
              was.maxRate(),
              sink.tuned(mode(sink.mode(), value), sink.batch(), sink.pool()));
    };
  }

  private static SinkMode mode(SinkMode was, String value) {
    return Arrays.stream(SinkMode.values())
        .filter(mode -> was.canSwitchTo(mode) && mode.name().equalsIgnoreCase(value))
        .findFirst()
        .orElseThrow(() ->
            new IllegalArgumentException(
                "a sink can change only between row and batch, which share a table"));
  }
}
