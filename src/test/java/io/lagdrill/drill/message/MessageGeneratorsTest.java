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
import io.lagdrill.drill.file.DrillOverrides;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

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

  private static JsonNode json(Message message) {
    try {
      return new ObjectMapper().readTree(message.value());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String header(Message message, String name) {
    return message.headers().stream()
        .filter(header -> header.name().equals(name))
        .map(header -> new String(header.value(), UTF_8))
        .collect(Collectors.joining("|"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          count: 9                                   | key-[0-8]
          count: 9, format: number                   | [1-9]
          count: 5, range: 100..199                  | 1[02468]0
          count: 9, format: uuid                     | \\p{XDigit}{8}-\\p{XDigit}{4}-4\\p{XDigit}{3}-[89ab]\\p{XDigit}{3}-\\p{XDigit}{12}
          count: 9, format: "cust-{{number 3}}/x"    | cust-00[1-9]/x
          count: 9, format: "{{hex 20}}"             | \\p{XDigit}{20}
          """)
  void aKeyHasItsFormatInTheKeyTheValueAndAHeader(String keys, String pattern) {
    Workload workload =
        workload(
            "keys: {"
                + keys
                + "}\ntemplate: '{\"k\": {{key}}}'\nheaders: {who: 'is {{key}}', fixed: é}");
    List<Message> messages = take(workload, 0, 0, 300);
    for (Message message : messages) {
      String key = new String(message.key(), UTF_8);
      assertThat(key).matches(pattern).isEqualTo(json(message).get("k").asText());
      assertThat(json(message).get("k").isNumber()).isEqualTo(key.matches("\\d{1,3}"));
      assertThat(header(message, "who") + header(message, "fixed")).isEqualTo("is " + key + "é");
    }
    assertThat(
            messages.stream().map(message -> new String(message.key(), UTF_8)).distinct().count())
        .isEqualTo(workload.topic("orders").keys().distinct());
    assertThat(workload.sizesOf("orders").meanBytes())
        .isCloseTo(messages.getFirst().value().length, within(3.0));
  }

  @Test
  void aKeyCanBeABinaryInteger() {
    assertThat(
            take(workload("keys: {range: 258..258}\nkey_encoding: int32"), 0, 0, 1)
                .getFirst()
                .key())
        .containsExactly(0, 0, 1, 2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "7",
        "12345678901",
        "\"ord-17\"",
        "\"0b3f6c1e-9a4d-4c7e-8f20-5d6e7a8b9c0d\"",
        "\"01HZX3K9QWERTY7B2M4N6P8R0S\""
      })
  void idsOfSamplesNeverRepeatAcrossProducersProcessesAndRuns(String id) throws IOException {
    Path file = Files.writeString(dir.resolve("s"), "{\"id\": " + id + "}\n");
    Workload workload =
        workload("samples: " + file + "\nid: id\nkey_field: id\nheaders: {id: '{{id}}'}");
    List<Message> messages = new ArrayList<>();
    for (int start = 0; start < 6; start++) {
      int lane = start % 3;
      MessageGenerators process =
          new MessageGenerators(
              workload,
              0,
              name -> TopicFormats.of(workload.topic(name)),
              new IdSpace("run" + start / 3, 2, () -> lane));
      for (MessageGenerator generator : List.of(process.of("orders", 0), process.of("orders", 1))) {
        Stream.generate(() -> generator.next(DUE)).limit(200).forEach(messages::add);
      }
    }
    JsonNode original = new ObjectMapper().readTree(id);
    assertThat(messages).map(message -> new String(message.key(), UTF_8)).doesNotHaveDuplicates();
    assertThat(messages)
        .allSatisfy(message -> {
          JsonNode fresh = json(message).get("id");
          assertThat(fresh.asText())
              .isEqualTo(new String(message.key(), UTF_8))
              .isEqualTo(header(message, "id"));
          assertThat(fresh.numberType()).isEqualTo(original.numberType());
          assertThat(fresh.asText().startsWith("ord-")).isEqualTo(id.contains("ord-"));
          assertThat(id.length() < 20 || fresh.asText().length() == original.asText().length())
              .isTrue();
        });
  }

  @Test
  void referencesThatAreEqualInEverySampleStayEqual() throws IOException {
    Path file =
        Files.writeString(
            dir.resolve("s"),
            "record:{\"headers\":{\"shop\":\"7\"}}\t{\"shop\": 7, \"other\": 8}\n");
    List<Message> messages =
        take(
            workload(
                "samples: "
                    + file
                    + "\n"
                    + "references: {shop: {count: 50}, other: {count: 50}, 'header:shop': {count:"
                    + " 50}}"),
            0,
            0,
            200);
    assertThat(messages)
        .allMatch(message -> header(message, "shop").equals(json(message).get("shop").asText()))
        .anyMatch(message -> !json(message).get("shop").equals(json(message).get("other")));
    assertThat(messages.stream().map(message -> header(message, "shop")).distinct())
        .hasSizeGreaterThan(40);
  }

  @Test
  void aCredentialInAHeaderIsNotRecorded() throws IOException {
    Path file =
        Files.writeString(
            dir.resolve("drill.yaml"),
            """
            name: t
            groups: {g: {}}
            phases: [{steady: {for: 1s}}]
            workload: {rate: 1/s, topics: {t: {headers: {x-api-key: abc123, auth: Bearer def456, type: created}}}}
            """);
    assertThat(DrillLoader.load(file, DrillOverrides.NONE, Map.of()).recorded())
        .contains("created")
        .doesNotContain("abc123", "def456");
  }

  @Test
  void idsOf32BitsRunOutInsteadOfRepeating() {
    assertThatThrownBy(() -> new IdSpace("run", 0, () -> 8).numbers("id", true).getAsLong())
        .hasMessageContaining("used up its 32-bit ids");
  }

  @Test
  void theFieldsOfSamplesChangeAsTheDrillSays() throws IOException {
    Path file =
        Files.writeString(
            dir.resolve("s"),
            "record:{\"time\":\"2040-01-01T00:00:10Z\",\"headers\":{\"type\":\"made\",\"trace\":\"t-1\",\"own\":\"old\"}}"
                + "\t{\"who\": \"5\", \"at\": \"2040-01-01 01:00:00.5+01:00\", \"until\":"
                + " 2208988870, \"lines\": [{\"p\": 1}, {\"p\": 2}]}\n");
    Workload workload =
        workload(
            "samples: "
                + file
                + """

                keys: {count: 9, format: number}
                headers: {own: new}
                fields: {who: key, at: time, until: time, "header:trace": fresh}
                references: {lines.p: {count: 50, hot: 50%, range: 1001..1050}}
                """);
    List<Message> messages = take(workload, 0, 0, 1000);
    for (Message message : messages) {
      JsonNode json = json(message);
      assertThat(json.get("who").textValue()).isEqualTo(new String(message.key(), UTF_8));
      assertThat(json.get("at").asText()).isEqualTo("2027-01-15 08:59:50.6+01:00");
      assertThat(json.get("until").asLong()).isEqualTo(DUE / 1000 + 60);
      assertThat(header(message, "type") + header(message, "own")).isEqualTo("madenew");
    }
    assertThat(messages).map(message -> header(message, "trace")).doesNotHaveDuplicates();
    List<Integer> products =
        messages.stream()
            .flatMap(message -> json(message).findValues("p").stream())
            .map(JsonNode::intValue)
            .toList();
    assertThat(Set.copyOf(products))
        .hasSize(50)
        .allMatch(product -> product >= 1001 && product <= 1050);
    assertThat(Collections.frequency(products, 1001)).isBetween(900, 1100);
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
          {template: '{"a": 1}', id: b}               | unknown field "b"
          {template: '{"a": 1}', id: a}               | must give a one {{uuid}} or {{sequence}}
          {template: '[{{id}}]'}                      | needs the topic to name its id
          {headers: {ld: x}}                          | lagdrill's own
          {keys: {count: 9, format: cust}}            | it takes number, uuid, or a text
          {keys: {count: 9}, key_encoding: int64}     | it takes a whole number of 64 bits
          {keys: {zipf: 1}}                           | needs "count" or "range"
          {mirror: prod}                              | needs the drill's mirror section
          """)
  void aMistakeIsNamed(String topic, String message) {
    assertThatThrownBy(() -> workload(topic))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(message);
  }
}
