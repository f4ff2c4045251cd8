package io.lagdrill.drill.mask;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lagdrill.drill.Secret;
import io.lagdrill.drill.schema.SchemaFormat;
import io.lagdrill.drill.schema.SchemaSource;
import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.JsonFormat;
import io.lagdrill.drill.value.Value;
import io.lagdrill.drill.value.ValueWriter;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MessageMaskerTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  static DecodedMessage message(String key, String headers, String value, long sentMillis) {
    Value decoded = JsonFormat.parse(value);
    return new DecodedMessage(
        new Value.Text(key),
        (Value.Members) JsonFormat.parse(headers),
        decoded,
        JsonFormat.INSTANCE.layoutBytes(value.getBytes(UTF_8), decoded),
        sentMillis * 1000);
  }

  private static List<String> mask(List<String> values, String... keep) {
    List<DecodedMessage> messages =
        values.stream().map(value -> message("the_key", "{}", value, 0)).toList();
    MaskTable table = new MaskTable(messages);
    MessageMasker masker =
        new MessageMasker(
            new FieldNames(messages, Set.of(keep)), (_, leaf) -> table.mask(leaf), Set.of());
    return messages.stream()
        .map(message ->
            new String(
                ValueWriter.folded(masker.mask(message).compileValue(JsonFormat.INSTANCE)).bytes(),
                UTF_8))
        .toList();
  }

  @Test
  void shapeLengthAndEqualityStayAndNoValueDoes() throws IOException {
    Random random = new Random(1);
    List<String> letters = List.of("a", "Z", "7", " ", "-", "é", "漢", "😀", "\\u00fc", "{", ":");
    List<String> values = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      String text =
          String.join(
              "",
              random
                  .ints(1 + random.nextInt(9), 0, letters.size())
                  .mapToObj(letters::get)
                  .toList());
      values.add(
          "{ \"text\":\"%s\", \"user\" : {\"id\": %d, \"ok\": true},\n\"list\":[[-%d.5e3,null],{\"id\":\"%s\"},\"a\\n\\\"\\\\bcdef\"],\"at\":\"2026-03-%02dT10:11:12.345Z\"}"
              .formatted(
                  text,
                  2_000_000_000 + i % 40,
                  1000 + i,
                  new UUID(random.nextLong(), random.nextLong()),
                  10 + i % 9));
    }
    List<String> masked = mask(values);
    Map<JsonNode, JsonNode> standIns = new HashMap<>();
    for (int i = 0; i < values.size(); i++) {
      assertThat(masked.get(i).getBytes(UTF_8)).hasSameSizeAs(values.get(i).getBytes(UTF_8));
      JsonNode before = JSON.readTree(values.get(i));
      JsonNode after = JSON.readTree(masked.get(i));
      for (String leaf : List.of("/text", "/user/id", "/list/0/0", "/list/1/id", "/at")) {
        assertThat(after.at(leaf).numberType()).isEqualTo(before.at(leaf).numberType());
        assertThat(after.at(leaf).getNodeType()).isEqualTo(before.at(leaf).getNodeType());
        assertThat(standIns.computeIfAbsent(before.at(leaf), _ -> after.at(leaf)))
            .isEqualTo(after.at(leaf));
      }
      assertThat(UUID.fromString(after.at("/list/1/id").asText()).toString())
          .isEqualTo(after.at("/list/1/id").asText());
      assertThat(Instant.parse(after.get("at").asText())).isAfter(Instant.EPOCH);
    }
    assertThat(standIns.values())
        .doesNotHaveDuplicates()
        .doesNotContainAnyElementsOf(standIns.keySet());
  }

  @Test
  void namesThatAreDataAreMaskedToo() {
    List<String> users = List.of("alice", "bobby", "carol");
    List<String> values =
        IntStream.range(0, 99)
            .mapToObj(i ->
                "{\"owed\":{\"%s\":1},\"a@b.org\":2,\"acct4711\":3,\"the_key\":4%s}"
                    .formatted(users.get(i % 3), i == 0 ? ",\"mallory\":5" : ""))
            .toList();
    assertThat(mask(values))
        .allSatisfy(value ->
            assertThat(value)
                .contains("\"owed\"")
                .doesNotContain(
                    "alice", "bobby", "carol", "a@b.org", "acct4711", "the_key", "mallory"));
  }

  @Test
  void whatIsMaskedStillFitsItsSchemaAndAMapLosesItsKeys() {
    SchemaFormat format =
        new SchemaSource(
                SchemaSource.Language.AVRO,
                """
                {"type": "record", "name": "A", "fields": [
                  {"name": "rate", "type": {"type": "bytes", "logicalType": "decimal", "precision": 4, "scale": 4}},
                  {"name": "seconds", "type": "int"}, {"name": "most", "type": "long"},
                  {"name": "opens", "type": {"type": "int", "logicalType": "time-millis"}},
                  {"name": "owed", "type": {"type": "map", "values": "int"}}]}
                """,
                new LinkedHashMap<>())
            .parse(null);
    List<DecodedMessage> messages =
        IntStream.range(0, 200)
            .mapToObj(i ->
                new DecodedMessage(
                    Value.Word.NULL,
                    DecodedMessage.NO_HEADERS,
                    format.decode(
                        format.encode(
                            JsonFormat.parse(
                                "{\"rate\": 0.%04d, \"seconds\": 1800000000, \"most\": %d, \"opens\": \"23:59:59.999\", \"owed\": {\"alice\": 1}}"
                                    .formatted(i, Long.MAX_VALUE - i)))),
                    0,
                    1_800_000_000_000_000L))
            .toList();
    MaskTable table = new MaskTable(messages);
    MessageMasker masker =
        new MessageMasker(
            new FieldNames(messages, Set.of()), (_, leaf) -> table.mask(leaf), Set.of("seconds"));
    assertThat(messages)
        .allSatisfy(message ->
            assertThat(new String(format.encode(masker.mask(message).value()), UTF_8))
                .doesNotContain("alice"));
  }

  @Test
  void onlyTheNamedFieldIsKept() {
    String value =
        "{\"id\":\"public\",\"id.more\":\"hidden\",\"user\":{\"id\":\"hidden\",\"tags\":[\"first\",{\"x\":12345}]}}";
    assertThat(mask(List.of(value, value), "id", "user.tags").getFirst())
        .contains("public", "[\"first\",{\"x\":12345}]")
        .doesNotContain("hidden");
  }

  @Test
  void evenWhereEveryShortValueOccursNoneIsReplacedByItself() {
    List<String> digits = IntStream.range(0, 10).mapToObj(digit -> "[" + digit + "]").toList();
    List<String> masked = mask(digits);
    IntStream.range(0, 10)
        .forEach(i -> assertThat(masked.get(i)).matches("\\[\\d]").isNotEqualTo(digits.get(i)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "plain words",
        "{\"a\":1} secret",
        "{\"a\":1}{\"b\":2}",
        "{\"a\":",
        "\0\0\0\0\7{}",
        "{/* secret */}"
      })
  void whatIsNotOneJsonValueIsNotTaken(String value) {
    assertThatThrownBy(() -> JsonFormat.INSTANCE.decode(value.getBytes(UTF_8)))
        .hasMessage("the value is not JSON");
  }

  @ParameterizedTest
  @ValueSource(strings = {"%d", "%07d", "c-%x", "3%04d", "21474%05d"})
  void withoutATableIdsStayApartAndKeepTheirWidth(String format) {
    ShapeCipher cipher = new ShapeCipher(new Secret("one"));
    List<String> ids =
        IntStream.range(1000, 9000)
            .mapToObj(i -> format.formatted(format.length() > 6 ? 10 * i : i))
            .toList();
    List<String> masked =
        ids.stream().map(id -> cipher.mask(new Value.Text(id), 0).asText()).toList();
    assertThat(new HashSet<>(masked)).hasSameSizeAs(ids);
    for (int i = 0; i < ids.size(); i++) {
      assertThat(masked.get(i)).isNotEqualTo(ids.get(i)).hasSameSizeAs(ids.get(i));
      if (ids.get(i).matches("[1-9]\\d+")) {
        assertThat(Long.parseLong(masked.get(i)) > Integer.MAX_VALUE)
            .isEqualTo(Long.parseLong(ids.get(i)) > Integer.MAX_VALUE);
      }
    }
    assertThat(
            ids.stream()
                .limit(20)
                .map(id -> new ShapeCipher(new Secret("two")).mask(new Value.Text(id), 0).asText())
                .toList())
        .isNotEqualTo(masked.subList(0, 20));
  }
}
