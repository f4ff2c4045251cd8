package io.lagdrill.run;

import static java.util.Objects.requireNonNull;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.engine.Tuning;
import io.lagdrill.error.Refusal;
import io.lagdrill.journal.Progress;
import io.lagdrill.journal.RunRecord;
import io.lagdrill.unit.Count;
import io.lagdrill.unit.Human;
import io.lagdrill.unit.Rate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the assignments of `ctl set`. */
public final class Retuning {
  private static final Pattern ASSIGNMENT =
      Pattern.compile(
          "(?i)groups\\.(.+?)\\.(consumers|max_rate|sink\\.(?:batch|pool|mode))\\s*=\\s*(.*)");
  private static final int MOST_CONSUMERS = 1000;
  private static final int LARGEST_BATCH = 1_000_000;

  private Retuning() {}

  /** One request for each group that the assignments change. Any that is wrong refuses them all. */
  public static List<Request> requests(RunRecord record, List<String> assignments) {
    Progress progress = record.progress();
    if (progress == null) {
      throw new Refusal("the drill has not begun yet");
    }
    Drill drill = record.drill();
    Map<String, Request> requests = new LinkedHashMap<>();
    for (String assignment : assignments) {
      Matcher parts = ASSIGNMENT.matcher(assignment.strip());
      if (!parts.matches()) {
        throw new Refusal(
            "cannot set \""
                + assignment
                + "\" while a drill runs: the keys are groups.NAME. and then consumers, max_rate,"
                + " sink.batch, sink.pool or sink.mode");
      }
      String group = parts.group(1);
      if (!drill.groups().containsKey(group) || drill.group(group).isExternal()) {
        throw new Refusal(
            "lagdrill runs no group \"%s\" in this drill; its groups are %s"
                .formatted(group, String.join(", ", drill.groups().keySet())));
      }
      Request earlier = requests.get(group);
      Tuning tuning =
          earlier == null
              ? progress.state().steering().group(group)
              : requireNonNull(earlier.tuning());
      try {
        Tuning changed =
            change(drill, group, tuning, parts.group(2).toLowerCase(Locale.ROOT), parts.group(3));
        requests.put(
            group,
            new Request(
                Request.Verb.SET,
                (earlier == null ? "" : earlier.text() + " ") + assignment,
                null,
                group,
                changed));
      } catch (IllegalArgumentException e) {
        throw new Refusal(assignment + ": " + e.getMessage(), e);
      }
    }
    return List.copyOf(requests.values());
  }

  private static Tuning change(Drill drill, String group, Tuning was, String key, String value) {
    SinkSpec sink = was.sink();
    if (key.startsWith("sink.") && !drill.group(group).writesToDatabase()) {
      throw new IllegalArgumentException("this group writes to no database");
    }
    return switch (key) {
      case "consumers" -> new Tuning(whole(value, MOST_CONSUMERS), was.maxRate(), sink);
      case "max_rate" ->
          new Tuning(
              was.consumers(),
              Tuning.perSecond(drill, group, value.isEmpty() ? Rate.MAX : Rate.parse(value)),
              sink);
      case "sink.batch" ->
          new Tuning(
              was.consumers(),
              was.maxRate(),
              sink.tuned(sink.mode(), whole(value, LARGEST_BATCH), sink.pool()));
      case "sink.pool" ->
          new Tuning(
              was.consumers(),
              was.maxRate(),
              sink.tuned(
                  sink.mode(),
                  sink.batch(),
                  value.isEmpty() ? null : whole(value, MOST_CONSUMERS)));
      default ->
          new Tuning(
              was.consumers(),
              was.maxRate(),
              sink.tuned(mode(sink.mode(), value), sink.batch(), sink.pool()));
    };
  }

  private static SinkSpec.Mode mode(SinkSpec.Mode was, String value) {
    List<SinkSpec.Mode> alike = List.of(SinkSpec.Mode.ROW, SinkSpec.Mode.BATCH);
    return alike.stream()
        .filter(mode -> alike.contains(was) && mode.name().equalsIgnoreCase(value))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "a sink can change only between row and batch, which share a table"));
  }

  private static int whole(String value, int most) {
    long count = Count.parse(value).value();
    if (count < 1 || count > most) {
      throw new IllegalArgumentException("it must be from 1 to " + Human.exact(most));
    }
    return (int) count;
  }
}
