package io.lagdrill.drill.file;

import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Rate;
import io.lagdrill.drill.Canary;
import io.lagdrill.drill.Drill;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Objects;
import java.util.stream.Stream;

/** Checks that each canary has one kind, and stays a small workload. */
final class CanaryChecks {
  private static final int MAX_CANARIES = 20;
  private static final double MAX_PER_SECOND = 1000;
  private static final double MAX_BYTES_PER_SECOND = 5.0 * Bytes.MB;

  private CanaryChecks() {}

  static void check(Drill drill, ValidationErrors errors) {
    errors.require(
        drill.canaries().size() <= MAX_CANARIES,
        "canaries",
        "%d canaries; the limit is %d".formatted(drill.canaries().size(), MAX_CANARIES));
    drill.canaries().forEach((name, canary) -> canary("canaries." + name, name, canary, errors));
  }

  private static void canary(String path, String name, Canary canary, ValidationErrors errors) {
    errors.require(
        name.matches("[\\p{L}\\d][\\p{L}\\p{M}\\d_.-]{0,99}"),
        path,
        "a canary's name holds only letters, digits and . _ -");
    errors.require(
        Stream.of(canary.kafka(), canary.sql(), canary.http()).filter(Objects::nonNull).count()
            == 1,
        path,
        "a canary takes exactly one of kafka, sql and http; for Kafka's defaults, write kafka: {}");
    errors.require(
        canary.setup() == null || canary.sql() != null, path + ".setup", "setup goes with sql");
    ServerChecks.webUrl(path + ".http", canary.http(), errors);
    errors.require(
        canary.http() == null || isUri(canary.http().reveal()),
        path + ".http",
        "http is not a valid URL; percent-encode spaces and other special characters");
    if (canary.sql() != null) {
      try {
        SqlTemplateParser.parse(canary.sql());
      } catch (IllegalArgumentException e) {
        errors.at(path + ".sql", "sql: " + e.getMessage());
      }
    }
    if (canary.rate().kind() != Rate.Kind.MESSAGES
        || canary.perSecond() < 1
        || canary.perSecond() > MAX_PER_SECOND) {
      errors.at(
          path + ".rate", "a canary's rate is from 1/s to " + HumanFormat.rate(MAX_PER_SECOND));
    } else if (canary.kafka() != null) {
      errors.require(
          canary.perSecond() * canary.kafka().size().value() <= MAX_BYTES_PER_SECOND,
          path + ".rate",
          "a canary sends at most "
              + Dimension.BYTE_RATE.format(MAX_BYTES_PER_SECOND)
              + "; lower its rate or its size");
    }
  }

  private static boolean isUri(String text) {
    try {
      return new URI(text.strip()).getHost() != null;
    } catch (URISyntaxException e) {
      return false;
    }
  }
}
