package io.lagdrill.drill.file;

import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Fault;

/** Checks that the drill has the group or server that each fault breaks. */
final class FaultChecks {
  private FaultChecks() {}

  static void check(Drill drill, ValidationErrors errors) {
    for (int i = 0; i < drill.faults().size(); i++) {
      Fault fault = drill.faults().get(i);
      String path = "faults." + i;
      PhaseChecks.checkDuring(drill, path + ".during", fault.during(), errors);
      if (!errors.isBroken(path + ".do")) {
        fault(drill, path, fault, errors);
      }
    }
  }

  private static void fault(Drill drill, String path, Fault fault, ValidationErrors errors) {
    String kind = fault.kind().key();
    errors.require(
        fault.every() == null || fault.every().compareTo(fault.length()) >= 0,
        path + ".every",
        "it would start again before it is undone, after " + HumanFormat.duration(fault.length()));
    boolean command = fault.kind().runsCommand();
    errors.require(
        fault.command().isEmpty() != command && fault.undo().isEmpty() != command,
        path,
        command
            ? "a command fault needs both \"command\" and \"undo\""
            : "command and undo go with do: command");
    switch (fault.kind().target()) {
      case CONSUMER, POLL_LOOP ->
          group(drill, path, fault, kind + " needs a group that lagdrill runs", errors);
      case SINK ->
          group(drill, path, fault, kind + " needs a group that writes to the database", errors);
      case SANDBOX_BROKER -> {
        errors.require(drill.kafka().sandboxed(), path + ".do", onlySandbox(kind));
        errors.require(
            fault.broker() == null || fault.broker() <= drill.sandbox().brokers(),
            path + ".broker",
            "sandbox.brokers is " + drill.sandbox().brokers());
      }
      case SANDBOX_POSTGRES -> {
        errors.require(drill.postgres().sandboxed(), path + ".do", onlySandbox(kind));
        errors.require(
            drill.writesToDatabase(),
            path + ".do",
            kind + " needs a group that writes to the database");
      }
      case USER_DEFINED -> {}
    }
    errors.require(
        fault.broker() == null || fault.kind().hitsBroker(),
        path + ".broker",
        kind + " hits no broker");
    errors.require(
        fault.group() == null || fault.kind().hitsGroup(),
        path + ".group",
        kind + " hits no single group");
  }

  private static String onlySandbox(String kind) {
    return kind + " works only on the sandbox; for other servers use do: command, with an undo";
  }

  private static void group(
      Drill drill, String path, Fault fault, String errorMessage, ValidationErrors errors) {

    if (fault.group() == null) {
      errors.require(
          drill.groups().isEmpty()
              || drill.groups().values().stream().anyMatch(fault.kind()::canHit),
          path + ".do",
          errorMessage);
    } else if (drill.groups().containsKey(fault.group())) {
      errors.require(
          fault.kind().canHit(drill.group(fault.group())), path + ".group", errorMessage);
    } else {
      errors.requireKnown(path + ".group", "group", fault.group(), drill.groups().keySet());
    }
  }
}
