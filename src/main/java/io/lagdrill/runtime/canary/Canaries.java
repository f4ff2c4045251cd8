package io.lagdrill.runtime.canary;

import io.lagdrill.core.DaemonThreads;
import io.lagdrill.core.signal.Gauge;
import io.lagdrill.core.signal.Reading;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.Servers;
import io.lagdrill.journal.CanaryRow;
import io.lagdrill.journal.StoredRun;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs all of a drill's canaries, and gives their readings at each tick. One thread reads them. */
public final class Canaries implements AutoCloseable {
  /** A canary that keeps failing gets one event on the timeline in this many seconds. */
  private static final double ERROR_EVENT_INTERVAL_SECONDS = 60;

  /** Where the measurements go. */
  public record Outputs(Consumer<List<CanaryRow>> rows, Consumer<String> notes) {}

  private final Drill drill;
  private final Outputs outputs;
  private final int replicas;
  private final double earlierKafkaBytes;
  private final List<CanaryClient> clients = new ArrayList<>();
  private final Map<String, RequestLog> logs = new LinkedHashMap<>();
  private final Map<String, Double> errorReportedAt = new HashMap<>();
  private @Nullable Thread scheduler;

  /** Creates canaries that send nothing until they are started. */
  public Canaries(Drill drill, StoredRun stored, int brokers, Outputs outputs) {
    this.drill = drill;
    this.outputs = outputs;
    replicas = drill.canaryReplication(brokers);
    earlierKafkaBytes =
        stored.canaries().stream()
            .mapToDouble(row -> row.requests() * drill.canary(row.canary()).kafkaBytes())
            .sum();
  }

  public void start(RunNames names, Servers servers, DoubleSupplier clock) {
    List<String> canaries = List.copyOf(drill.canaries().keySet());
    if (canaries.isEmpty()) {
      return;
    }
    canaries.forEach(name -> clients.add(CanaryClients.open(drill, name, names, servers)));
    PauseLog pauses = new PauseLog(clock.getAsDouble());
    List<CanaryScheduler.Schedule> schedules = new ArrayList<>();
    for (String name : canaries) {
      RequestLog log = new RequestLog(name, drill.canary(name), pauses);
      logs.put(name, log);
      Consumer<CanaryRequest> record = log::add;
      schedules.add(
          new CanaryScheduler.Schedule(
              drill.canary(name).perSecond(), record.andThen(clients.get(schedules.size())::send)));
    }
    scheduler = DaemonThreads.start("canaries", new CanaryScheduler(schedules, clock, pauses)::run);
  }

  /** Ends a tick, and returns its readings. */
  public Map<String, Reading> tick(double elapsed) {
    Map<String, Reading> readings = new HashMap<>();
    double kafkaBytes = earlierKafkaBytes;
    for (Map.Entry<String, RequestLog> each : logs.entrySet()) {
      RequestLog log = each.getValue();
      readings.putAll(log.tick(elapsed));
      log.takeError().ifPresent(error -> reportError(each.getKey(), error, elapsed));
      kafkaBytes += (double) log.requests() * drill.canary(each.getKey()).kafkaBytes();
    }
    if (kafkaBytes > 0) {
      readings.put(Gauge.KAFKA_CANARIES.key(), Reading.at(kafkaBytes * replicas, elapsed));
    }
    write(RequestLog::takeCompleteRows);
    return readings;
  }

  private void reportError(String name, String error, double elapsed) {
    if (elapsed - errorReportedAt.getOrDefault(name, Double.NEGATIVE_INFINITY)
        >= ERROR_EVENT_INTERVAL_SECONDS) {
      errorReportedAt.put(name, elapsed);
      outputs.notes().accept("a request of the canary " + name + " failed: " + error);
    }
  }

  private void write(Function<RequestLog, List<CanaryRow>> take) {
    List<CanaryRow> rows = logs.values().stream().map(take).flatMap(List::stream).toList();
    if (!rows.isEmpty()) {
      outputs.rows().accept(rows);
    }
  }

  /** Returns why the canaries no longer measure, if they do not. */
  public Optional<String> failure() {
    return scheduler == null || scheduler.isAlive()
        ? Optional.empty()
        : Optional.of("the thread that sends the canaries' requests has stopped");
  }

  @Override
  public void close() {
    if (scheduler != null) {
      scheduler.interrupt();
    }
    write(RequestLog::takeAllRows);
    clients.forEach(CanaryClient::close);
  }
}
