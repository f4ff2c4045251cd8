package io.lagdrill.drill.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Workload;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.file.SampleFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MessageGeneratorsTest {
  private static final long DUE = 1_800_000_000_123L;

  @TempDir Path dir;

  private static Workload workload(String topic) {
    return DrillLoader.parse(
            "name: t\n"
                + "groups: {g: {}}\n"
                + "phases: [{steady: {for: 1s}}]\n"
                + "workload:\n"
                + "  rate: 1k/s\n"
                + "  topics:\n"
                + "    orders:\n"
                + topic.indent(6))
        .workload();
  }

  private static List<Message> take(Workload workload, int lane, int producer, int count) {
    MessageGenerator generator = new MessageGenerators(workload, lane).of("orders", producer);
    return Stream.generate(() -> generator.next(DUE)).limit(count).toList();
  }

  private static List<String> texts(List<Message> messages) {
    return messages.stream().map(message -> new String(message.value(), UTF_8)).toList();
  }

  @Test
  void aTemplateGivesJsonWithItsFieldsAtTheSizesOfTheMix() throws IOException {
    Workload workload =
        workload(
            """
            sizes: {500B: 75%, 3KB: 25%}
            keys: {count: 50}
            template: |
              {"n": {{sequence}}, "id": "o-{{uuid}}", "at": {{time}}, "ms": {{millis}}, "who": "{{key}}",
               "total": {{number -0.50..9.99}}, "state": {{choice paid=80, open=20}}, "site": "http://a",
               "mail": "b@c", "text": {{text 5..40}}, "pad": "{{padding}}", "größe": [{{choice 1, true}}]}
            """);
    List<Message> messages = take(workload, 0, 0, 2000);
    int paid = 0;
    for (Message message : messages) {
      JsonNode json = new ObjectMapper().readTree(message.value());
      assertThat(UUID.fromString(json.get("id").asText().substring(2)).version()).isEqualTo(4);
      assertThat(Instant.parse(json.get("at").asText()).toEpochMilli())
          .isEqualTo(json.get("ms").asLong())
          .isEqualTo(DUE);
      assertThat(json.get("who").asText()).isEqualTo(new String(message.key(), UTF_8));
      assertThat(json.get("total").doubleValue()).isBetween(-0.5, 9.99);
      assertThat(json.get("text").asText()).hasSizeBetween(5, 40);
      assertThat(json.get("größe").get(0).isTextual()).isFalse();
      assertThat(message.value().length).isIn(500, 3072);
      assertThat(message.crc()).isEqualTo(Stamp.crc(ByteBuffer.wrap(message.value())));
      paid += json.get("state").asText().equals("paid") ? 1 : 0;
    }
    assertThat(paid).isBetween(1520, 1680);
    assertThat(messages.stream().filter(message -> message.value().length == 500).count())
        .isBetween(1495L, 1505L);
  }

  @Test
  void aSeedRepeatsItsMessagesAndNoTwoProducersShareAnIdentifier() {
    for (String field : List.of("sequence", "uuid")) {
      Workload workload = workload("template: '[{{" + field + "}}]'");
      assertThat(texts(take(workload, 0, 0, 100))).isEqualTo(texts(take(workload, 0, 0, 100)));
      assertThat(
              Stream.of(
                      take(workload, 0, 0, 500),
                      take(workload, 0, 1, 500),
                      take(workload, 7, 0, 500))
                  .flatMap(some -> texts(some).stream()))
          .doesNotHaveDuplicates();
    }
  }

  @Test
  void samplesOfAnyBytesAreEachSentOnceARound() throws IOException {
    List<byte[]> values =
        List.of(
            "{\"é\": 1}".getBytes(UTF_8),
            new byte[] {0, '\n', -1},
            "{\n}".getBytes(UTF_8),
            "base64:x".getBytes(UTF_8));
    ByteArrayOutputStream lines = new ByteArrayOutputStream();
    for (byte[] value : values) {
      lines.write(SampleFile.line(value));
      lines.write('\n');
    }
    Workload workload = workload("samples: " + Files.write(dir.resolve("s"), lines.toByteArray()));
    assertThat(take(workload, 0, 1, 4).stream().map(Message::value))
        .containsExactlyInAnyOrderElementsOf(values);
    assertThat(workload.sizesOf("orders").meanBytes()).isCloseTo(23 / 4.0, within(0.01));
  }

  @Test
  void keysFollowTheirDistribution() {
    assertThat(shareOf("{count: 1k, hot: 30%}", 0, 1)).isCloseTo(0.3, within(0.015));
    assertThat(shareOf("{count: 10}", 0, 1)).isCloseTo(0.1, within(0.01));
    // The harmonic number of a million is 14.39, and that of 10,000 is 9.79.
    assertThat(shareOf("{count: 1M, zipf: 1}", 0, 1)).isCloseTo(1 / 14.39, within(0.01));
    assertThat(shareOf("{count: 1M, zipf: 1}", 10_000, 1_000_000))
        .isCloseTo(1 - 9.79 / 14.39, within(0.015));
  }

  private static double shareOf(String keys, long from, long to) {
    return take(workload("keys: " + keys), 0, 0, 20_000).stream()
            .mapToLong(message -> Long.parseLong(new String(message.key(), UTF_8).substring(4)))
            .filter(rank -> rank >= from && rank < to)
            .count()
        / 20_000.0;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          template: '{"a": {{uid}}}'                  | did you mean "uuid"
          template: '{"a": {{uuid}}'                  | it is not JSON
          template: '[{{number 9..1}}]'               | write a number as
          template: '[{{choice a=1, b}}]'             | with a weight on each
          template: '[{{key}}]'                       | needs the topic to have keys
          {template: '[1]', sizes: 2KB}               | only with a {{padding}} field
          keys: {count: 9, zipf: 1, hot: 5%}          | zipf or hot, not both
          samples: no-such-file                       | does not exist
          """)
  void aMistakeIsNamed(String topic, String message) {
    assertThatThrownBy(() -> workload(topic))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(message);
  }
}
