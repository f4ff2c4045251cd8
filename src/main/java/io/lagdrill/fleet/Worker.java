package io.lagdrill.fleet;

import io.lagdrill.clients.KafkaAccess;
import io.lagdrill.clients.RunNames;
import io.lagdrill.clients.Servers;
import io.lagdrill.drill.Drill;
import io.lagdrill.error.Failure;
import io.lagdrill.error.Refusal;
import io.lagdrill.protocol.GroupTally;
import io.lagdrill.protocol.Tally;
import io.lagdrill.unit.Human;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.logging.Logger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.jspecify.annotations.Nullable;

/** A process that waits for a run of its drill and does a share of the load and the drain. */
public final class Worker {
  private static final long LOOK_INTERVAL_NANOS = 1_000_000_000;
  private static final Logger LOG = Logger.getLogger(Worker.class.getName());

  private final String name;
  private final Drill drill;
  private final Servers servers;
  private final KafkaAccess control;
  private final String cluster;
  private final Consumer<String> say;
  private final BooleanSupplier told;

  private record Call(Channel channel, Bulletin bulletin) {}

  /** {@code told} is whether the process has been asked to stop. */
  public Worker(
      String name,
      Drill drill,
      Servers servers,
      KafkaAccess control,
      Consumer<String> say,
      BooleanSupplier told) {
    this.name = name;
    this.drill = drill;
    this.servers = servers;
    this.control = control;
    this.say = say;
    this.told = told;
    cluster = Brief.clusterOf(servers.kafka());
  }

  /** Serves one run to its end, through any resume. Refuses if none calls within the patience. */
  public void serve(Duration patience) throws InterruptedException {
    KafkaConsumer<byte[], byte[]> bulletins = Channel.consumer(control, Map.of());
    try (Admin admin = control.admin()) {
      boolean over = false;
      while (!over) {
        say.accept("waiting for a run of " + drill.name());
        Call call = await(admin, bulletins, patience);
        over = call == null || shift(call, bulletins);
      }
    } finally {
      bulletins.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  /** Listens at the end of every control topic, so only a coordinator that is alive is heard. */
  private @Nullable Call await(
      Admin admin, KafkaConsumer<byte[], byte[]> bulletins, Duration patience) {
    bulletins.unsubscribe();
    long start = System.nanoTime();
    long looked = start - LOOK_INTERVAL_NANOS;
    while (!told.getAsBoolean()) {
      long now = System.nanoTime();
      if (now - start > patience.toNanos()) {
        throw new Refusal(
            "no run of %s called for workers within %s; start `lagdrill run` with the same drill"
                .formatted(drill.name(), Human.duration(patience)));
      }
      if (now - looked >= LOOK_INTERVAL_NANOS) {
        looked = now;
        look(admin, bulletins);
      }
      if (bulletins.assignment().isEmpty()) {
        LockSupport.parkNanos(LOOK_INTERVAL_NANOS / 10);
        continue;
      }
      for (ConsumerRecord<byte[], byte[]> record : bulletins.poll(Duration.ofMillis(100))) {
        Bulletin bulletin = Channel.read(record, Bulletin.class).filter(this::calls).orElse(null);
        if (bulletin != null) {
          return new Call(
              new Channel(control, Channel.runOf(record.topic()).orElseThrow()), bulletin);
        }
      }
    }
    return null;
  }

  private void look(Admin admin, KafkaConsumer<byte[], byte[]> bulletins) {
    try {
      ListTopicsOptions brief = new ListTopicsOptions().timeoutMs(5000);
      bulletins.assign(
          KafkaAccess.await(admin.listTopics(brief).names(), "list the topics").stream()
              .flatMap(topic -> Channel.runOf(topic).stream())
              .map(run -> new Channel(control, run).bulletins())
              .toList());
    } catch (Failure away) {
      LOG.warning(away.getMessage());
    }
  }

  private boolean calls(Bulletin bulletin) {
    Brief brief = bulletin.brief();
    return brief != null
        && bulletin.stop() == null
        && drill.name().equals(brief.drill())
        && cluster.equals(brief.cluster())
        && RunNames.runOf("lagdrill-" + brief.backlog()).equals(Optional.of(brief.backlog()));
  }

  /** Says whether the run is over for this worker. */
  private boolean shift(Call call, KafkaConsumer<byte[], byte[]> bulletins)
      throws InterruptedException {
    Channel channel = call.channel();
    Brief brief = call.bulletin().brief();
    String term = call.bulletin().term();
    String start = name + "-" + UUID.randomUUID().toString().substring(0, 4);
    List<String> differences = brief.differences(drill);
    if (!differences.isEmpty()) {
      String why =
          "worker %s has another %s than run %s; give `run` and `worker` the same file and --set"
              .formatted(name, String.join(" and ", differences), channel.run());
      Channel.Post post = channel.new Post(channel.reports());
      post.deliver(new Report(start, term, null, null, why));
      post.close();
      throw new Refusal(why);
    }
    bulletins.assign(List.of(channel.bulletins()));
    RunNames names = RunNames.of(drill, brief.backlog(), channel.run());
    LocalCrew crew = new LocalCrew(start, drill, names, servers, brief.brokers());
    say.accept("working for run " + channel.run() + " as " + start);
    Shift.End end = new Shift(start, channel, term, crew).serve(bulletins, told);
    Tally tally = Tally.sum(crew.tallies().values());
    say.accept(
        "stopped, because %s; it sent %s messages and drained %s"
            .formatted(
                end.why(),
                Human.exact(tally.load().acknowledged().messages()),
                Human.exact(
                    tally.groups().values().stream()
                        .mapToLong(group -> group.count(GroupTally.Counter.DRAINED))
                        .sum())));
    if (tally.failure() != null) {
      throw new Failure(tally.failure());
    }
    return end.last();
  }
}
