package io.lagdrill.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.cli.Lagdrill;
import io.lagdrill.testing.Daemon;
import io.lagdrill.testing.SimulatedRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The pages in headless Chromium. */
class PageIT {
  @TempDir Path dir;

  private String dom(Path page, int width) throws IOException {
    Path log = dir.resolve("chromium.log");
    Path requests = dir.resolve("requests.json");
    Process chromium =
        new ProcessBuilder(
                Daemon.program("chromium", "chromium-browser", "google-chrome"),
                "--headless",
                "--no-sandbox",
                "--disable-gpu",
                "--disable-background-networking",
                "--disable-component-update",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--no-proxy-server",
                "--enable-logging=stderr",
                "--user-data-dir=" + dir.resolve("profile"),
                "--log-net-log=" + requests,
                "--window-size=" + width + ",900",
                "--virtual-time-budget=2000",
                "--dump-dom",
                page.toUri().toString())
            .redirectError(log.toFile())
            .start();
    String dom = new String(chromium.getInputStream().readAllBytes(), UTF_8);
    assertThat(chromium.onExit().join().exitValue()).isZero();
    assertThat(Files.readAllLines(log)).noneMatch(line -> line.contains("CONSOLE"));
    // The browser's own requests have no initiator; a file's have the origin "null" or file://.
    assertThat(Files.readString(requests)).doesNotContainPattern("\"initiator\":\"(null|file:)");
    return dom;
  }

  private static long charts(String dom) {
    return Pattern.compile("<canvas[^>]* width=\"[1-9]").matcher(dom).results().count();
  }

  @Test
  void everyPageDrawsItsChartsOfflineAndHostileNamesStayText() throws IOException {
    Path hostile = ReportsTest.hostile().write(dir);
    Path aborted = new SimulatedRun().set("guards=[{when: lag > 50k, then: abort}]").write(dir);
    Lagdrill.run("report", hostile).exits(0);
    Lagdrill.run("report", aborted).exits(0);
    Lagdrill.run(
            "compare", hostile, new SimulatedRun().write(dir), "--out", dir.resolve("compare.html"))
        .exits(0);

    String dom = dom(hostile.resolve("report.html"), 1200);
    assertThat(charts(dom)).isGreaterThanOrEqualTo(7);
    assertThat(dom).contains("<h1>&lt;/script&gt;&lt;img src=x");
    assertThat(dom.replaceAll("data-(charts|heat)=\"[^\"]*\"", "")).doesNotContain("<img");
    assertThat(charts(dom(aborted.resolve("report.html"), 400))).isGreaterThanOrEqualTo(6);
    assertThat(charts(dom(dir.resolve("compare.html"), 1200))).isGreaterThanOrEqualTo(6);
  }
}
