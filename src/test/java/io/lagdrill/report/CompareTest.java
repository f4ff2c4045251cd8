package io.lagdrill.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lagdrill.cli.Lagdrill;
import io.lagdrill.testing.SimulatedRun;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompareTest {
  @TempDir Path dir;

  private Path later(SimulatedRun simulated) throws IOException {
    return simulated.with(it -> it.startedMillis += Duration.ofDays(91).toMillis()).write(dir);
  }

  @Test
  void aSlowerQuarterFailsPastTheToleranceInWhicheverOrderItIsNamed() throws IOException {
    Path first = new SimulatedRun().write(dir);
    Path slower =
        later(new SimulatedRun().with(it -> it.drainRate = 3000).set("groups.g.consumers=2"));
    assertThat(Lagdrill.run("compare", slower, first).exits(1).out())
        .contains("REGRESSION", "g: recovery time went from 30s to 40s")
        .containsPattern("groups.g.consumers +3 +2");
    Lagdrill.run("compare", first, slower, "--tolerance", "40%").exits(0);
    assertThat(slower.resolve("compare.html")).content().contains("data-charts");
  }

  @Test
  void aGroupThatNoLongerCatchesUpIsARegressionEvenOnASmallerBacklog() throws IOException {
    SimulatedRun failed = new SimulatedRun().set("expect=[rebalances > 0]");
    Path stuck =
        later(new SimulatedRun().set("phases.backlog.until=100k", "phases.recovery.timeout=10s"));
    assertThat(Lagdrill.run("compare", failed.write(dir), stuck).exits(1).out())
        .contains("g no longer catches up");
    assertThat(Lagdrill.run("compare", new SimulatedRun().write(dir), stuck).exits(1).out())
        .contains("from pass to fail");
  }

  @Test
  void aHarderDrillThatFailsIsNeitherARegressionNorAPass() throws IOException {
    Path harder = later(new SimulatedRun().set("phases.backlog.until=600k"));
    assertThat(Lagdrill.run("compare", new SimulatedRun().write(dir), harder).exits(4).out())
        .contains("did not pass");
    assertThat(Lagdrill.run("compare", harder, harder).exits(2).err()).contains("twice");
  }

  @Test
  void aFasterQuarterPasses() throws IOException {
    Lagdrill.Result result =
        Lagdrill.run(
            "compare",
            "--json",
            new SimulatedRun().write(dir),
            later(new SimulatedRun().with(it -> it.drainRate = 6000)));
    JsonNode time = new ObjectMapper().readTree(result.exits(0).out()).at("/results/0");
    assertThat(time.get("values").toString()).isEqualTo("[30,20]");
  }

  @Test
  void aLargerBacklogIsJudgedByItsRateAlone() throws IOException {
    Path larger = later(new SimulatedRun().set("phases.backlog.until=240k"));
    assertThat(Lagdrill.run("compare", new SimulatedRun().write(dir), larger).exits(0).out())
        .contains("Recovery times are not comparable", "120k");
  }

  @Test
  void otherMessagesAreNotComparableButALossStillCounts() throws IOException {
    Path first = new SimulatedRun().write(dir);
    SimulatedRun other =
        new SimulatedRun().set("workload.sizes=10KB").with(it -> it.drainRate = 2000);
    assertThat(Lagdrill.run("compare", first, later(other)).exits(4).out())
        .contains("NOT COMPARABLE", "from 1KB to 10KB");
    assertThat(Lagdrill.run("compare", first, later(other.with(it -> it.lost = 7))).exits(1).out())
        .contains("7 lost");
  }
}
