package io.lagdrill.drill.mask;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lagdrill.drill.Secret;
import io.lagdrill.drill.Workload;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.message.IdSpace;
import io.lagdrill.drill.message.Message;
import io.lagdrill.drill.message.TopicFormats;
import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.JsonFormat;
import io.lagdrill.drill.value.Value;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FieldSurveyTest {
  private static final long NOW = 1_800_000_000_000L;

  /** Returns orders, of which every hundredth was sent twice. */
  private static List<DecodedMessage> orders(boolean keyedByOrder) {
    Random random = new Random(1);
    List<DecodedMessage> orders = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      int customer = 5000 + random.nextInt(300);
      long sent = NOW + 100L * i;
      orders.add(
          MessageMaskerTest.message(
              Integer.toString(keyedByOrder ? 700_000 + i : customer),
              "{\"event-type\": \"%s\", \"trace.id\": \"%s\"}"
                  .formatted(
                      i % 2 == 0 ? "created" : "updated",
                      new UUID(random.nextLong(), random.nextLong())),
              """
              {"orderId": %d, "customer": %d, "lines": [{"sku": "P-%d"}], "state": "%s", "cents": %d, "at": "%s", "expires": %d,
               "born": "%s", "phone": %d, "street": "%d Long Lane"}
              """
                  .formatted(
                      700_000 + i,
                      customer,
                      random.nextInt(80),
                      i % 9 == 0 ? "OPEN" : "PAID",
                      1000 + 17 * i,
                      Instant.ofEpochMilli(sent - 40),
                      sent / 1000 + 3600,
                      LocalDate.ofEpochDay(random.nextInt(12_000)),
                      4_000_000_000L + random.nextInt(1 << 30),
                      i),
              sent));
      if (i % 100 == 0) {
        orders.add(orders.getLast());
      }
    }
    return orders;
  }

  private static MirrorCopier.Source learn(List<DecodedMessage> messages) {
    return MirrorCopier.Source.of(messages, Set.of("state", "tenant"));
  }

  private static MirrorCopier copier(List<DecodedMessage> messages, String settings) {
    Workload workload =
        DrillLoader.parse(
                "name: t\nmirror: {bootstrap: 'prod:1'}\ngroups: {g: {}}\nphases: [{steady: {for: 1s}}]\nworkload: {topics: {t: {mirror: p%s}}}"
                    .formatted(settings))
            .workload();
    return new MirrorCopier(
        "t",
        workload,
        learn(messages),
        TopicFormats.of(workload.topic("t")),
        IdSpace.forTrial(),
        new Secret("fixed"));
  }

  private static String field(Message message, String name) {
    return JsonFormat.INSTANCE.decode(message.value()).at(List.of(name.split("\\.", -1))).asText();
  }

  @Test
  void eachFieldGetsItsKind() {
    FieldSurvey survey = learn(orders(false)).survey();
    assertThat(survey.id()).hasValue("orderId");
    assertThat(survey.paths(FieldSurvey.Kind.KEY)).containsExactly("customer");
    assertThat(survey.paths(FieldSurvey.Kind.UNIQUE)).containsExactly("orderId", "header:trace.id");
    assertThat(survey.paths(FieldSurvey.Kind.REFERENCE)).containsExactly("lines.sku");
    assertThat(survey.paths(FieldSurvey.Kind.TIME)).containsExactly("at", "expires");
    assertThat(survey.paths(FieldSurvey.Kind.ENUM_LIKE))
        .containsExactly("state", "header:event-type");
    assertThat(survey.paths(FieldSurvey.Kind.OTHER))
        .containsExactly("cents", "born", "phone", "street");
  }

  @Test
  void aCopyKeepsWhatTiesMessagesTogetherAndFurtherCopiesHaveFreshIds() {
    List<DecodedMessage> orders = orders(false);
    MirrorCopier copier = copier(orders, ", references: {customer: {range: 1..50}}");
    Map<Value, String> keys = new HashMap<>();
    Set<String> ids = new HashSet<>();
    for (DecodedMessage order : new LinkedHashSet<>(orders)) {
      Set<String> streets = new HashSet<>();
      for (int copy = 0; copy < 3; copy++) {
        Message message = copier.copy(order, copy, 2 * NOW);
        String key = new String(message.key(), UTF_8);
        assertThat(key)
            .isEqualTo(field(message, "customer"))
            .isEqualTo(keys.computeIfAbsent(order.key(), _ -> key));
        assertThat(Integer.parseInt(key)).isBetween(1, 50);
        assertThat(Instant.parse(field(message, "at")).toEpochMilli()).isEqualTo(2 * NOW - 40);
        assertThat(field(message, "state")).isEqualTo(order.value().at(List.of("state")).asText());
        assertThat(field(message, "born")).isNotEqualTo(order.value().at(List.of("born")).asText());
        assertThat(new String(message.headers().getFirst().value(), UTF_8))
            .isNotIn("created", "updated");
        assertThat(ids.add(field(message, "orderId"))).isTrue();
        streets.add(field(message, "street"));
      }
      assertThat(streets).hasSize(3).noneMatch(street -> street.contains("Lane"));
    }
  }

  @Test
  void aKeyThatIsTheIdStaysEqualToItInEveryCopy() {
    List<DecodedMessage> orders = orders(true);
    MirrorCopier copier = copier(orders, "");
    List<Message> copies =
        IntStream.range(0, 3).mapToObj(copy -> copier.copy(orders.getFirst(), copy, NOW)).toList();
    assertThat(copies)
        .allSatisfy(
            copy -> assertThat(new String(copy.key(), UTF_8)).isEqualTo(field(copy, "orderId")));
    assertThat(copies)
        .map(copy -> field(copy, "orderId"))
        .doesNotHaveDuplicates()
        .doesNotContain("700000");
    assertThat(copier.copy(orders.getFirst(), 0, NOW).key()).isEqualTo(copies.getFirst().key());
  }

  @Test
  void aNameThatTheSurveyDidNotSeeIsMasked() {
    Message copy =
        copier(orders(false), "")
            .copy(
                MessageMaskerTest.message(
                    "k", "{\"x-mallory\": \"eve\"}", "{\"mallory\": {\"state\": \"hidden\"}}", NOW),
                0,
                NOW);
    assertThat(new String(copy.value(), UTF_8) + copy.headers().getFirst().name())
        .doesNotContain("mallory", "hidden", "state");
  }

  private static List<DecodedMessage> messages(IntFunction<String> key, IntFunction<String> value) {
    return IntStream.range(0, 200)
        .mapToObj(i -> MessageMaskerTest.message(key.apply(i), "{}", value.apply(i), NOW + i))
        .toList();
  }

  @Test
  void noPartOfARealValueBecomesThePatternOfGeneratedOnes() {
    List<DecodedMessage> messages =
        messages(
            i -> "carol@example.org",
            i ->
                "{\"mail\": \"jane.doe%d@example.org\", \"card\": \"4111-1111-1111-%d\", \"owner\": \"alice@example.org\"}"
                    .formatted(i, 1000 + i));
    MirrorCopier copier = copier(messages, ", keys: {count: 9}, references: {owner: {count: 9}}");
    for (int copy = 0; copy < 2; copy++) {
      Message message = copier.copy(messages.getFirst(), copy, NOW);
      assertThat(new String(message.key(), UTF_8) + new String(message.value(), UTF_8))
          .doesNotContain("jane", "example", "4111-1111", "alice", "carol");
    }
  }

  @Test
  void aKeyThatEqualsAKeptFieldStaysEqualToIt() {
    List<DecodedMessage> messages =
        messages(
            i -> i == 7 ? "private" : "t" + i % 5,
            i -> "{\"n\": %d, \"tenant\": \"t%d\"}".formatted(i, i % 5));
    MirrorCopier copier = copier(messages, "");
    assertThat(copier.copy(messages.get(1), 0, NOW).key()).asString().isEqualTo("t1");
    assertThat(copier.copy(messages.get(7), 0, NOW).key()).asString().isNotEqualTo("private");
  }

  @Test
  void todayStaysTodayAndAnOldTimeKeepsOnlyItsRoughAge() {
    Instant now = Instant.ofEpochMilli(NOW);
    Instant login = now.minus(Duration.ofDays(100));
    List<DecodedMessage> messages =
        messages(
            Integer::toString,
            i ->
                "{\"n\": %d, \"day\": \"%s\", \"login\": \"%s\"}"
                    .formatted(i, now.toString().substring(0, 10), login));
    MirrorCopier copier = copier(messages, "");
    List<Message> copies = messages.stream().map(message -> copier.copy(message, 0, NOW)).toList();
    assertThat(copies)
        .map(copy -> field(copy, "day"))
        .containsOnly(now.toString().substring(0, 10));
    List<Long> ages =
        copies.stream()
            .map(copy -> Duration.between(Instant.parse(field(copy, "login")), now).toDays())
            .toList();
    assertThat(ages).allMatch(days -> days >= 49 && days <= 150);
    assertThat(Set.copyOf(ages)).hasSizeGreaterThan(50);
  }

  @Test
  void anErrorNamesNoKeyOfAMap() {
    List<DecodedMessage> messages =
        messages(Integer::toString, i -> "{\"n\": 1, \"owners\": {\"alice@example.org\": 1}}");
    assertThatThrownBy(() -> copier(messages, ", id: nothing"))
        .hasMessageContaining("unknown field")
        .hasMessageNotContaining("alice");
  }
}
