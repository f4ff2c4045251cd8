package io.lagdrill.drill;

import io.lagdrill.core.unit.Rate;
import io.lagdrill.drill.Setting.Content;
import io.lagdrill.drill.Setting.Smoke;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One entry of {@code groups}, which describes a consumer group and its sink. */
public record Group(
    @Setting("The topics it reads. Left out, all of them.") List<String> topics,
    @Setting(min = "1", max = "2000", defaultValue = "1", value = "Consumers.") int consumers,
    @Setting(smoke = Smoke.LEFT_OUT, value = "The most that the whole group may drain.")
        @Nullable Rate maxRate,
    @Setting(max = "1h", defaultValue = "0", value = "Processing time added to each message.")
        Duration work,
    @Setting(defaultValue = "false", value = "Whether `degrade` may pause it.") boolean optional,
    @Setting(content = Content.CLIENT_SETTINGS, value = "Settings passed to each consumer.")
        Map<String, String> consumer,
    @Setting("What it does with messages.") SinkSpec sink,
    @Setting(
            smoke = Smoke.EXTERNAL,
            value = "The team's own consumer, which lagdrill only pauses, resumes and measures.")
        @Nullable External external) {

  /** A group that the team's application runs. */
  public record External(
      @Setting("The application's group id.") String id,
      @Setting(
              content = Content.COMMAND,
              value = "The command that pauses it, as a list of arguments.")
          List<String> pause,
      @Setting(
              content = Content.COMMAND,
              value = "The command that resumes it; it runs however the drill ends.")
          List<String> resume,
      @Setting("A SQL query that counts the drill's messages in the application's table.")
          @Nullable String count,
      @Setting(defaultValue = "5s", value = "How often the application commits its offsets.")
          Duration commitInterval) {}

  public boolean isExternal() {
    return external != null;
  }

  /** Returns whether lagdrill writes this group's messages to Postgres. */
  public boolean writesToDatabase() {
    return external == null && sink.mode().writesToDatabase();
  }

  /** Returns whether lagdrill runs the user's SQL statement for each of this group's messages. */
  public boolean runsUserSql() {
    return writesToDatabase() && sink.mode().runsUserSql();
  }
}
