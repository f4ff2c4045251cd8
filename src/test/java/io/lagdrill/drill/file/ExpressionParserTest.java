package io.lagdrill.drill.file;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.lagdrill.core.unit.Dimension;
import io.lagdrill.drill.Guard;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpressionParserTest {
  private final ExpressionParser expressions =
      new ExpressionParser(
          new ExpressionParser.Scope() {
            @Override
            public OptionalDouble capacity(String path) {
              return path.endsWith("qps") ? OptionalDouble.of(1000) : OptionalDouble.empty();
            }

            @Override
            public Map<String, Dimension> customSignals() {
              return Map.of("Checkout", Dimension.SECONDS, "errors", Dimension.NUMBER);
            }

            @Override
            public Set<String> groups() {
              return Set.of("Billing.v2");
            }
          },
          1);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          broker.cpu>70%                | broker.cpu            | 0.7
          DB.QPS ≥ 80 %                 | db.qps                | 800
          db.rows > 50k                 | db.rows               | 50000
          lag.growth > -1k/s            | lag.growth            | -1000
          broker.net_out > 1MB/s        | broker.net_out        | 1048576
          group.Billing.v2.lag > 1,000  | group.Billing.v2.lag  | 1000
          Checkout > 300ms              | Checkout              | 0.3
          errors > 0.5%                 | errors                | 0.005
          errors > 1.5                  | errors                | 1.5
          errors > 20ms                 | errors                | 0.02
          """)
  void aConditionHasItsThresholdInBaseUnits(String text, String signal, double line) {
    Guard.Condition condition = expressions.condition(text);

    assertThat(condition.signal()).isEqualTo(signal);
    assertThat(condition.threshold().limit()).isEqualTo(line);
    assertThat(condition.firesAbove()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          db.qps <= 70%                 | such as max(db.qps)
          max(broker.cpu) < 70          | needs a unit
          max(broker.cpu) < 170%        | never passes 100%
          max(broker.ioutil) < 70%      | did you mean "broker.io_util"
          max(group.billing.lag) < 1    | did you mean "group.Billing.v2.lag"
          max(db.rows) < 70%            | needs postgres.capacity.rows
          max(load.bytes) < 5k/s        | such as 200MB/s
          max(errors) < 5m              | minutes or millions
          average(lag) < 5               | the choices are max, min, mean, p95
          rebalance <= 2                | did you mean "rebalances"
          0 < max(lag) < 5              | not one comparison
          no_risk(hot_partitions)       | did you mean "hot_partition"
          """)
  void aClaimThatCannotBeReadSaysWhy(String text, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> expressions.claim(text))
        .withMessageContaining(cause);
  }

  @Test
  @Timeout(60)
  void noTextGivesAnythingButAnExpressionOrAMessage() {
    String[][] slots = {
      {"", "max(", "p95(", "no_risk(", "((", "group."},
      {"lag", "db.qps", "errors", "throttled", "lag.growth", "", "\0", "%s"},
      {"", ")", "))"},
      {"<", ">", "==", "≤", "", "=>"},
      {"0", "5", "80%", "-", "-1", "max", "1e99", "5k/s", "1/", "1s", "", "9".repeat(600)}
    };
    Random random = new Random(4);
    int read = 0;
    for (int i = 0; i < 3000; i++) {
      String text =
          Arrays.stream(slots)
              .map(slot -> slot[random.nextInt(slot.length)])
              .collect(joining(i % 2 == 0 ? " " : ""));
      for (Function<String, Object> parser :
          List.<Function<String, Object>>of(expressions::claim, expressions::condition)) {
        try {
          assertThat(parser.apply(text).toString()).doesNotContain("NaN");
          read++;
        } catch (IllegalArgumentException e) {
          assertThat(e).as(text).isExactlyInstanceOf(IllegalArgumentException.class);
        }
      }
    }
    assertThat(read).isGreaterThan(20);
  }
}
