package io.lagdrill.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Drill;
import io.lagdrill.engine.DiskProtection;
import io.lagdrill.engine.Engine;
import io.lagdrill.engine.EngineCommand;
import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.simulation.SimulatedCluster;
import io.lagdrill.engine.simulation.Simulation;
import io.lagdrill.testing.SimulatedRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The journal stores each state as a change to the one before, and only as much as is read again.
 */
class JournalStatesTest {
  private static final String PHASES =
      "{backlog: {name: fill-%1$d, until: 5k}}, {recovery: {name: drain-%1$d, budget: 2m, steps:"
          + " [{below: 50%%, speed: 80%%}]}}";

  @TempDir Path dir;

  private static String drill(int phases) {
    return """
    name: states
    workload: {rate: 1k/s, topics: {t: {partitions: 6}}}
    groups: {g: {consumers: 3}}
    guards:
      - {when: db.qps > 900/s, then: throttle_drain}
      - {when: load.rate > 800/s, then: throttle_load}
    phases: [%s]
    """
        .formatted(
            IntStream.range(0, phases / 2).mapToObj(PHASES::formatted).collect(joining(", ")));
  }

  private RunDirectory run(int phases) throws IOException {
    return new RunDirectory(new SimulatedRun().with(run -> run.yaml = drill(phases)).write(dir));
  }

  private static Simulation simulate(Drill drill) {
    double unlimited = Double.POSITIVE_INFINITY;
    return new Simulation(
        drill,
        new SimulatedCluster(
            unlimited,
            unlimited,
            unlimited,
            Map.of("g", SimulatedCluster.Consumers.draining(4000)),
            flow -> Map.of("db.qps", flow.database())));
  }

  @Test
  void theJournalGrowsLinearlyWithThePhases() throws IOException {
    RunDirectory sixty = run(60);

    assertThat(sixty.read().progress().state().phases()).hasSize(60);
    assertThat(Files.size(sixty.journal()))
        .isLessThan(150_000)
        .isLessThan((long) (3.2 * Files.size(run(20).journal())));
  }

  @Test
  void aResumeDecidesTheSameFromAStoredStateAsFromTheOriginal() throws IOException {
    Drill drill = run(4).read().drill();
    Engine engine = new Engine(drill, DiskProtection.NO_BUDGETS);
    List<EngineCommand> resume = List.of(new EngineCommand.Resume(5));
    Simulation simulation = simulate(drill);
    RunDirectory directory = new RunDirectory(dir);

    while (simulation.state().ending() == null) {
      EngineState original = simulation.state();
      directory.save(new RunProgress(original, Map.of(), Map.of()));
      EngineState stored = directory.readProgress().orElseThrow().state();
      simulation.tick();

      assertThat(engine.step(stored, simulation.sample(), resume))
          .isEqualTo(engine.step(original, simulation.sample(), resume));
    }
  }

  @Test
  void aKillAtAnyPointKeepsTheWholeStatesAndTheNextProcessAddsToThem() throws IOException {
    RunDirectory directory = run(6);
    List<EngineState> states = directory.read().transitions();
    byte[] bytes = Files.readAllBytes(directory.journal());
    String text = new String(bytes, UTF_8);
    assertThat(states).hasSize(5);

    for (int size = text.indexOf('\n') + 1; size < bytes.length; size += 97) {
      Files.write(directory.journal(), Arrays.copyOf(bytes, size));
      int whole =
          (int)
              text.substring(0, text.lastIndexOf('\n', size - 1))
                  .lines()
                  .filter(line -> line.startsWith("{\"state\""))
                  .count();
      assertThat(directory.read().transitions())
          .as("cut at %d", size)
          .isEqualTo(states.subList(0, whole));

      states.subList(whole, states.size()).forEach(new JournalWriter(directory, same -> same)::add);
      assertThat(directory.read().transitions()).as("continued at %d", size).isEqualTo(states);
    }
  }

  @Test
  void aStateThatCouldNotBeWrittenIsNotReliedOn() throws IOException {
    RunDirectory directory = run(6);
    List<EngineState> states = directory.read().transitions();
    JournalWriter journal = new JournalWriter(directory, same -> same);
    journal.add(states.get(0));

    Path aside = Files.move(directory.journal(), dir.resolve("aside"));
    Files.createDirectory(directory.journal());
    assertThatThrownBy(() -> journal.add(states.get(3))).isInstanceOf(DrillException.class);
    Files.delete(directory.journal());
    Files.move(aside, directory.journal());
    journal.add(states.get(4));

    assertThat(directory.read().transitions()).endsWith(states.get(0), states.get(4));
  }

  @Test
  void aStateWhoseEarlierPhasesAreMissingIsDamaged() throws IOException {
    RunDirectory directory = run(6);
    List<String> lines = new ArrayList<>(Files.readAllLines(directory.journal()));
    lines.remove(2);
    Files.write(directory.journal(), lines);

    assertThatThrownBy(directory::read)
        .isInstanceOf(UsageException.class)
        .hasMessageEndingWith(
            "is damaged at line 3: the state continues from 1 earlier phases, but 0 are recorded");
  }
}
