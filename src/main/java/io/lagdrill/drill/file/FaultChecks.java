package io.lagdrill.drill.file;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Fault;
import io.lagdrill.drill.Group;
import io.lagdrill.unit.Human;
import java.util.function.Predicate;

/** Whether each fault has what it breaks. */
final class FaultChecks {
  private FaultChecks() {}

  static void check(Drill drill, Problems problems) {
    for (int i = 0; i < drill.faults().size(); i++) {
      Fault fault = drill.faults().get(i);
      String path = "faults." + i;
      PhaseChecks.during(drill, path + ".during", fault.during(), problems);
      if (!problems.isBroken(path + ".do")) {
        fault(drill, path, fault, problems);
      }
    }
  }

  private static void fault(Drill drill, String path, Fault fault, Problems problems) {
    String kind = Scalar.word(fault.kind());
    problems.require(
        fault.every() == null || fault.every().compareTo(fault.length()) >= 0,
        path + ".every",
        "it would start again before it is undone, after " + Human.duration(fault.length()));
    boolean command = fault.kind() == Fault.Kind.COMMAND;
    problems.require(
        fault.command().isEmpty() != command && fault.undo().isEmpty() != command,
        path,
        command
            ? "a command fault needs both \"command\" and \"undo\""
            : "command and undo go with do: command");
    boolean ofBroker = false;
    switch (fault.kind()) {
      case KILL_CONSUMER, STALL_CONSUMER, ADD_CONSUMER ->
          group(
              drill,
              path,
              fault,
              group -> !group.isExternal(),
              kind + " needs a group that lagdrill runs",
              problems);
      case LOCK_TABLE, SLOW_DATABASE, DROP_CONNECTIONS ->
          group(
              drill,
              path,
              fault,
              Group::writesToDatabase,
              kind + " needs a group that writes to the database",
              problems);
      case STOP_BROKER, KILL_BROKER -> {
        ofBroker = true;
        problems.require(drill.kafka().sandboxed(), path + ".do", onlySandbox(kind));
        problems.require(
            fault.broker() == null || fault.broker() <= drill.sandbox().brokers(),
            path + ".broker",
            "sandbox.brokers is " + drill.sandbox().brokers());
      }
      case KILL_POSTGRES -> {
        problems.require(drill.postgres().sandboxed(), path + ".do", onlySandbox(kind));
        problems.require(
            drill.writesToDatabase(),
            path + ".do",
            kind + " needs a group that writes to the database");
      }
      case COMMAND -> {}
    }
    problems.require(
        fault.broker() == null || ofBroker, path + ".broker", kind + " hits no broker");
    problems.require(
        fault.group() == null || !(ofBroker || command || fault.kind() == Fault.Kind.KILL_POSTGRES),
        path + ".group",
        kind + " hits no single group");
  }

  private static String onlySandbox(String kind) {
    return kind + " works only on the sandbox; for other servers use do: command, with an undo";
  }

  private static void group(
      Drill drill,
      String path,
      Fault fault,
      Predicate<Group> fit,
      String otherwise,
      Problems problems) {
    if (fault.group() == null) {
      problems.require(
          drill.groups().isEmpty() || drill.groups().values().stream().anyMatch(fit),
          path + ".do",
          otherwise);
    } else if (drill.groups().containsKey(fault.group())) {
      problems.require(fit.test(drill.group(fault.group())), path + ".group", otherwise);
    } else {
      problems.requireKnown(path + ".group", "group", fault.group(), drill.groups().keySet());
    }
  }
}
