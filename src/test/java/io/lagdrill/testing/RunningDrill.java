package io.lagdrill.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.engine.protocol.GroupTally;
import io.lagdrill.infra.postgres.PostgresAccess;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** A drill that a test steers. Closing it ends whatever is left of it, and cleans up. */
public final class RunningDrill implements AutoCloseable {
  public final ObservedRun run;
  private Lagdrill.Running command;

  private RunningDrill(Path out, Lagdrill.Running command) {
    run = new ObservedRun(out);
    this.command = command;
  }

  /** In this JVM, beside its drill file. */
  public static RunningDrill start(Path drill) {
    return start(drill, drill.resolveSibling("run"));
  }

  public static RunningDrill start(Path drill, Path out) {
    return new RunningDrill(out, Lagdrill.start("run", drill, "--out", out, "--yes", "--keep"));
  }

  /** In a JVM of its own, with a heap such as {@code 512m}. */
  public static RunningDrill spawn(Path drill, String heap) throws IOException {
    Path out = drill.resolveSibling("run");
    return new RunningDrill(
        out, Lagdrill.spawn("-Xmx" + heap, "run", drill, "--out", out, "--yes", "--keep"));
  }

  public Lagdrill.Running command() {
    return command;
  }

  public void resume() {
    command = Lagdrill.start("resume", run.path(), "--keep");
  }

  public void resumeSpawned() throws IOException {
    command = Lagdrill.spawn("resume", run.path(), "--keep");
  }

  public void await(String what, BooleanSupplier condition) {
    command.await(what, condition);
  }

  public void awaitEvent(String words) {
    await(words, () -> run.journal().contains(words));
  }

  /** Waits until a count has grown by so much from now. */
  public void awaitMore(String group, GroupTally.Counter counter, long more) {
    long goal = run.count(group, counter) + more;
    await(goal + " " + counter + " in " + group, () -> run.count(group, counter) >= goal);
  }

  public void awaitAcknowledged(long more) {
    long goal = run.tally().load().acknowledged().messages() + more;
    await(goal + " acknowledged", () -> run.tally().load().acknowledged().messages() >= goal);
  }

  public void ctl(String verb) {
    Lagdrill.run("ctl", run.path(), verb).exits(0);
  }

  public Lagdrill.Result ends(int exit) {
    return command.finish().exits(exit);
  }

  /** Asserts that a group's table is the log of the topic `orders`, exactly. */
  public void assertExactlyOnce(String group, String bootstrap, String postgresUrl)
      throws Exception {
    Map<IndependentAudit.Id, String> log =
        IndependentAudit.log(bootstrap, run.names().topic("orders"));
    try (Connection connection =
        PostgresAccess.of(TestServers.PLAIN_POSTGRES, postgresUrl).connect()) {
      assertThat(
              IndependentAudit.of(
                  connection,
                  run.names().table(group),
                  log,
                  IndependentAudit.acknowledged(run.path())))
          .as(group)
          .isEqualTo(new IndependentAudit(log.size(), 0, 0, 0, 0));
    }
    assertThat(log).isNotEmpty();
    assertThat(run.audit(group).findings()).isEmpty();
  }

  /** On the shared servers. */
  public void assertExactlyOnce(String group) throws Exception {
    assertExactlyOnce(group, TestServers.shared().bootstrap(), TestServers.shared().postgresUrl());
  }

  @Override
  public void close() {
    command.close();
    if (command.process() == null && !command.exit().isDone()) {
      Lagdrill.run("ctl", run.path(), "abort");
      command.finish();
    }
    if (!run.journal().isEmpty()) {
      Lagdrill.run("clean", run.path()).exits(0);
    }
  }
}
