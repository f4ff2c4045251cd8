package io.lagdrill.workflow.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonMaskerTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  private static List<String> mask(List<String> values, String... keep) {
    JsonDocument.Field root = new JsonDocument.Field(null, "");
    List<JsonDocument> documents =
        values.stream()
            .map(value -> JsonDocument.parse(value.getBytes(UTF_8), root).orElseThrow())
            .toList();
    JsonMasker masker = new JsonMasker(Set.of(keep));
    masker.learn(documents, List.of("the_key"));
    return documents.stream().map(document -> new String(masker.apply(document), UTF_8)).toList();
  }

  @Test
  void shapeLengthAndEqualityStayAndNoValueDoes() throws IOException {
    Random random = new Random(1);
    List<String> letters =
        List.of(
            "a", "Z", "7", " ", "-", "é", "漢", "😀", "\\n", "\\\"", "\\\\", "\\u00fc", "{", ":");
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
          "{ \"text\":\"%s\", \"user\" : {\"id\": %d, \"ok\": true},\n\"list\":[[-%d.5e3,null],{\"id\":\"%s\"},\"\"],\"at\":\"2026-03-%02dT10:11:12.345Z\"}"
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
        assertThat(standIns.computeIfAbsent(before.at(leaf), first -> after.at(leaf)))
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
  void onlyTheNamedFieldIsKept() {
    String value =
        "{\"id\":\"public\",\"user\":{\"id\":\"hidden\",\"tags\":[\"first\",{\"x\":12345}]}}";
    assertThat(mask(List.of(value, value), "id", "user.tags").get(0))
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
    assertThat(JsonDocument.parse(value.getBytes(UTF_8), new JsonDocument.Field(null, "")))
        .isEmpty();
  }
}
