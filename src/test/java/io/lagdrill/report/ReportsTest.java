package io.lagdrill.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.core.unit.Bytes;
import io.lagdrill.testing.SimulatedRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportsTest {
  static final String HOSTILE = "</script><img src=x onerror=alert(1)>]]>&[a](http://x) @all |=1+1";

  @TempDir Path dir;

  static SimulatedRun hostile() {
    return new SimulatedRun().set("name=" + HOSTILE).with(it -> it.note = HOSTILE + "\033[2J");
  }

  @Test
  void usersTextStaysTextInEveryFormat() throws Exception {
    Path run = hostile().write(dir);
    assertThat(Lagdrill.run("report", run).exits(0).out()).doesNotContain("\033");
    assertThat(run.resolve("report.html"))
        .content(UTF_8)
        .contains("&lt;img")
        .doesNotContain("<img");
    assertThat(run.resolve("report.md"))
        .content(UTF_8)
        .contains("&lt;img")
        .doesNotContain("<img", "[a](", "@all", " |=");
    org.w3c.dom.Document junit =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(run.resolve("junit.xml").toFile());
    assertThat(
            junit
                .getElementsByTagName("testsuite")
                .item(0)
                .getAttributes()
                .getNamedItem("name")
                .getNodeValue())
        .contains(HOSTILE);
  }

  @Test
  void aLossFailsTheRunInJunitToo() throws IOException {
    Path run = new SimulatedRun().with(it -> it.lost = 7).write(dir);
    assertThat(Lagdrill.run("report", run).exits(0).out()).startsWith("FAIL").contains("7 lost");
    assertThat(run.resolve("junit.xml")).content().containsPattern("<failure[^>]*7 lost");
  }

  @Test
  void sixHoursOfFiveHundredPartitionsMakeASmallPageThatKeepsItsPeaks() throws IOException {
    Path run =
        new SimulatedRun()
            .set(
                "workload.topics.t.partitions=500",
                "groups.g.consumers=50",
                "phases.backlog.until=28.8M",
                "phases.recovery.budget=3h")
            .signal("broker.net_in", at -> at == 12_345 ? 987_654_321 : 1e6)
            .write(dir);
    Lagdrill.run("report", run).exits(0);
    assertThat(Files.size(run.resolve("report.html"))).isLessThan(5 * Bytes.MB);
    assertThat(run.resolve("report.html")).content(UTF_8).contains("987654321", "28800000");
  }

  @Test
  void aRunCutOffAnywhereHasAReport() throws IOException {
    Random random = new Random(9);
    for (int round = 0; round < 6; round++) {
      Path run = new SimulatedRun().write(dir);
      int header = Files.readAllLines(run.resolve("journal.jsonl")).get(0).length() + 1;
      for (String name : List.of("journal.jsonl", "series.csv", "partitions.csv")) {
        byte[] whole = Files.readAllBytes(run.resolve(name));
        int least = name.endsWith("csv") ? 0 : header;
        Files.write(
            run.resolve(name), Arrays.copyOf(whole, least + random.nextInt(whole.length - least)));
      }
      Files.delete(run.resolve("progress.json"));
      Lagdrill.run("report", run).exits(0);
      assertThat(Lagdrill.report(run).get("verdict").asText()).isEqualTo("interrupted");
    }
  }
}
