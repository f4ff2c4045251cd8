package io.lagdrill.runtime.fault;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Fault;
import io.lagdrill.drill.FaultKind;
import io.lagdrill.drill.Group;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.kafka.ConsumerSettings;
import io.lagdrill.infra.postgres.PostgresAccess;
import io.lagdrill.infra.sandbox.Sandbox;
import io.lagdrill.journal.FaultRecord;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What faults can reach.
 *
 * @param database null if the drill has none, or it has not been contacted
 * @param sandbox null unless this process runs one
 */
public record FaultFactory(
    Drill drill,
    RunNames names,
    @Nullable PostgresAccess database,
    @Nullable Sandbox sandbox,
    CommandRunner commands) {

  /** The group or broker that a fault hits on its nth occurrence, counted from 0. */
  @Nullable String target(Fault fault, int occurrence) {
    return switch (fault.kind()) {
      case KILL_CONSUMER, STALL_CONSUMER, ADD_CONSUMER ->
          group(fault, group -> !group.isExternal());
      case LOCK_TABLE, SLOW_DATABASE, DROP_CONNECTIONS -> group(fault, Group::writesToDatabase);
      case STOP_BROKER, KILL_BROKER ->
          Integer.toString(
              requireNonNullElse(fault.broker(), occurrence % drill.sandbox().brokers() + 1));
      case KILL_POSTGRES, COMMAND -> null;
    };
  }

  FaultAction action(FaultRecord record) {
    Fault fault = drill.faults().get(record.fault());
    int number = record.number();
    String hit = requireNonNullElse(record.target(), "");
    return switch (fault.kind()) {
      case KILL_CONSUMER, STALL_CONSUMER, ADD_CONSUMER -> new ConsumerFault(fault.kind(), hit);
      case LOCK_TABLE -> new LockTableFault(postgres(), names, hit, fault.length(), number);
      case SLOW_DATABASE -> new SlowDatabaseFault(postgres(), names, hit, number);
      case DROP_CONNECTIONS -> new DropConnectionsFault(postgres(), names, hit);
      case STOP_BROKER, KILL_BROKER, KILL_POSTGRES -> new ServerOutage(fault.kind(), sandbox, hit);
      case COMMAND -> new CommandFault(commands, fault, record.process());
    };
  }

  /** A stall outlasts the poll interval, whatever its `for`, or the consumer would lose nothing. */
  Duration length(Fault fault, @Nullable String target) {
    return fault.kind() == FaultKind.STALL_CONSUMER && target != null
        ? Collections.max(
            List.of(fault.length(), ConsumerSettings.pollInterval(drill, target).plusSeconds(2)))
        : fault.length();
  }

  private PostgresAccess postgres() {
    return requireNonNull(database);
  }

  private String group(Fault fault, Predicate<Group> fits) {
    return fault.group() != null
        ? fault.group()
        : drill.groups().keySet().stream()
            .filter(name -> fits.test(drill.group(name)))
            .findFirst()
            .orElseThrow();
  }
}
