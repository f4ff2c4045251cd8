package io.lagdrill.core.unit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
  private static final Map<String, Function<String, Object>> PARSERS =
      Map.of(
          "count",
          Count::parse,
          "size",
          Bytes::parse,
          "duration",
          Seconds::parse,
          "rate",
          Rate::parse,
          "share",
          Share::parse,
          "amount",
          CountOrShare::parse,
          "number",
          UnitParser::number);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "120M",
        "120m",
        "120 M",
        "1.2e8",
        "1.2E+8",
        "120_000_000",
        "120,000,000",
        "120 000 000",
        "120'000'000",
        "120\u202f000\u202f000",
        "0.12G",
        "120000k",
        "120 million",
        "+120000000",
        "１２０Ｍ",
        "١٢٠M",
        " 120M\u00a0",
        "\u200b120M"
      })
  void aCountMeansTheSameHoweverItIsTyped(String text) {
    assertThat(Count.parse(text).value()).isEqualTo(120_000_000);
  }

  @Test
  void valuesAreInBaseUnits() {
    assertThat(Count.parse("010").value()).isEqualTo(10);
    assertThat(Bytes.parse("1kb")).isEqualTo(Bytes.parse("1 KiB")).isEqualTo(new Bytes(1024));
    assertThat(Bytes.parse("1.5MB").value()).isEqualTo(1_572_864);
    assertThat(Bytes.parse("8TB").value()).isEqualTo(8L << 40);
    assertThat(Seconds.parse("1H 30m")).isEqualTo(Duration.ofMinutes(90));
    assertThat(Seconds.parse("500ms")).isEqualTo(Seconds.parse(".5 s")).hasMillis(500);
    assertThat(Seconds.parse("0")).isZero();
    assertThat(Rate.parse("30K / s")).isEqualTo(new Rate(30_000, Rate.Kind.MESSAGES));
    assertThat(Rate.parse("600 msg/min")).isEqualTo(new Rate(10, Rate.Kind.MESSAGES));
    assertThat(Rate.parse("200MB/s")).isEqualTo(new Rate(200 << 20, Rate.Kind.BYTES));
    assertThat(Rate.parse("60 %")).isEqualTo(new Rate(0.6, Rate.Kind.SHARE));
    assertThat(Rate.parse("MAX")).isEqualTo(Rate.MAX);
    assertThat(CountOrShare.parse("10%")).isEqualTo(new CountOrShare(0.1, true));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          duration | 90       | needs a unit
          duration | 1:30     | a colon
          duration | 30m1h    | largest unit
          duration | 1h30     | needs a unit
          duration | 400d     | the limit is 365d
          duration | -5s      | negative
          size     | 1024     | needs a unit
          size     | 1,5KB    | decimals take a point
          share    | 0.7      | needs a unit
          rate     | 30k      | unit of time
          rate     | 1Gbit/s  | unit is unknown
          rate     | 15.000/s | thousands or decimals
          count    | 120.000  | thousands or decimals
          count    | 1.5      | not whole
          count    | 1e30     | too large
          count    | 10²      | not a count
          count    | off      | not a count
          """)
  void whatCouldMeanTwoThingsIsRefused(String kind, String text, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PARSERS.get(kind).apply(text))
        .withMessageContainingAll(text, cause, "write it like");
  }

  @Test
  void everyValueReadsBackFromItsText() {
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      long whole = (long) random.nextInt(100_000) << random.nextInt(32);
      double part = random.nextInt(1_000_000) / Math.pow(10, random.nextInt(7));
      Duration duration = Duration.ofMillis(whole % 30_000_000_000L);
      Rate rate = new Rate(part, List.of(Rate.Kind.values()).get(i % 3));
      assertThat(Count.parse(new Count(whole).text()).value()).isEqualTo(whole);
      assertThat(Bytes.parse(new Bytes(whole).text()).value()).isEqualTo(whole);
      assertThat(Seconds.parse(Seconds.text(duration))).isEqualTo(duration);
      assertThat(Rate.parse(rate.text())).isEqualTo(rate);
    }
  }

  @Test
  @Timeout(60)
  void noTextGivesAnythingButAValueOrAMessage() {
    String[] pieces =
        "0 1 9 000 99999999999 . , _ e e9 e-99 e999 - + k M B KB s ms h d / /s % max : ' ١ ² \0 \ud800 μs msg"
            .split(" ", -1);
    Random random = new Random(2);
    int read = 0;
    for (int i = 0; i < 5000; i++) {
      StringBuilder text = new StringBuilder();
      for (int n = random.nextInt(i % 100 == 0 ? 200 : 5); n > 0; n--) {
        text.append(random.nextInt(12) == 0 ? " " : pieces[random.nextInt(pieces.length)]);
      }
      for (Function<String, Object> parser : PARSERS.values()) {
        try {
          assertThat(parser.apply(text.toString()).toString()).doesNotContain("NaN", "=-");
          read++;
        } catch (IllegalArgumentException e) {
          assertThat(e.getMessage()).as(text.toString()).contains("write it like");
        }
      }
    }
    assertThat(read).isGreaterThan(500);
  }
}
