package io.lagdrill.drill.mask;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.drill.Secret;
import io.lagdrill.drill.Workload;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.message.FieldLeaves;
import io.lagdrill.drill.message.IdSpace;
import io.lagdrill.drill.message.Message;
import io.lagdrill.drill.message.TopicFormats;
import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.JsonFormat;
import io.lagdrill.drill.value.Value;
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
    FieldNames names = new FieldNames(messages, Set.of("state"));
    return new MirrorCopier.Source(
        names, new FieldSurvey(messages, names), FieldLeaves.ofMessages(messages));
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
}
