package io.lagdrill.drill.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.UnknownFieldSet;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.Workload;
import io.lagdrill.drill.file.DrillLoader;
import io.lagdrill.drill.message.MessageGenerator;
import io.lagdrill.drill.message.MessageGenerators;
import io.lagdrill.drill.message.TopicFormats;
import io.lagdrill.drill.value.FormatException;
import io.lagdrill.drill.value.JsonFormat;
import io.lagdrill.drill.value.Value;
import io.lagdrill.drill.value.ValueFormat;
import io.lagdrill.testing.TestRegistry;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaParser;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaFormatsTest {
  private static final long DUE = 1_800_000_000_123L;
  private static final Path AVRO = TestRegistry.SCHEMAS.resolve("order.avsc");
  private static final Path PROTO = TestRegistry.SCHEMAS.resolve("order.proto");

  private static final String REQUIRED =
      "\"order_id\": \"{{uuid}}\", \"customer\": 7, \"status\": \"PAID\", \"total\": 1,"
          + " \"placed_at\": \"{{time}}\"";

  @TempDir Path dir;

  private static Workload workload(Path schema, String more) {
    return DrillLoader.parse(
            "name: t\n"
                + "groups: {g: {}}\n"
                + "phases: [{steady: {for: 1s}}]\n"
                + "workload:\n"
                + "  rate: 1k/s\n"
                + "  topics:\n"
                + "    t:\n"
                + ("schema: "
                        + schema
                        + "\n"
                        + (schema.equals(PROTO) ? "message: Order\n" : "")
                        + more)
                    .indent(6))
        .workload();
  }

  private static List<byte[]> values(Workload workload, int count) {
    MessageGenerator generator = new MessageGenerators(workload, 0).of("t", 0);
    return Stream.generate(() -> generator.next(DUE).value()).limit(count).toList();
  }

  private static GenericRecord readByAvro(byte[] bytes) throws IOException {
    SchemaParser parser = new SchemaParser();
    parser.parse(TestRegistry.SCHEMAS.resolve("common/address.avsc"));
    Schema schema = parser.parse(AVRO).mainSchema();
    var decoder = DecoderFactory.get().binaryDecoder(bytes, null);
    GenericRecord record = new GenericDatumReader<GenericRecord>(schema).read(null, decoder);
    assertThat(decoder.isEnd()).isTrue();
    return record;
  }

  @Test
  void avrosOwnReaderFindsWhatTheTemplateSays() throws IOException {
    Workload workload =
        workload(
            AVRO,
            """
            sizes: {300B: 50%, 20KB: 50%}
            keys: {range: 40..49}
            template: |
              {"order_id": "{{uuid}}", "customer": {{key}}, "status": "{{choice PAID, OPEN}}", "total": {{number -5.5..-1.5}},
               "placed_at": {{millis}}, "due_on": {{choice null, 2027-03-06}}, "address": {"city": "Zürich \\"{{sequence}}\\"", "opens": "00:00:01.5"},
               "lines": [{"product_id": {{sequence}}}], "payment": {"Card": {"token": "AQIDBA=="}}, "labels": {"a": "b"}, "note": "{{padding}}"}
            """);
    Set<Object> dates = new HashSet<>();
    for (byte[] value : values(workload, 100)) {
      GenericRecord order = readByAvro(value);
      GenericRecord line = (GenericRecord) ((List<?>) order.get("lines")).getFirst();
      assertThat((Integer) order.get("customer")).isBetween(40, 49);
      assertThat(new BigInteger(((ByteBuffer) order.get("total")).array()).intValue())
          .isBetween(-550, -150);
      assertThat(order.get("placed_at")).isEqualTo(DUE);
      assertThat(line.get("weight")).isEqualTo(1.5f);
      assertThat(((GenericRecord) order.get("address")).get("city"))
          .hasToString("Zürich \"" + line.get("product_id") + "\"");
      assertThat(((GenericRecord) order.get("address")).get("opens")).isEqualTo(1500);
      assertThat(((GenericRecord) order.get("payment")).get("token")).hasToString("[1, 2, 3, 4]");
      assertThat(Math.min(Math.abs(value.length - 300), Math.abs(value.length - 20_480)))
          .isLessThan(10);
      dates.add(order.get("due_on"));
    }
    assertThat(dates).containsExactlyInAnyOrder(null, (int) LocalDate.of(2027, 3, 6).toEpochDay());
  }

  @Test
  void protobufHasTheFieldsOfTheTemplateAndNoDefaults() throws IOException {
    byte[] value =
        values(
                workload(
                    PROTO,
                    """
                    template: '{"orderId": "a", "customer": -1, "status": "STATUS_UNSPECIFIED", "placed_at": "{{time}}", "packed_in": "1.5s", "card": "18446744073709551615", "gift": false, "adjustments": [-1, 1], "points": 0}'
                    """),
                1)
            .getFirst();
    UnknownFieldSet fields = UnknownFieldSet.parseFrom(value);
    assertThat(fields.asMap().keySet()).containsExactly(1, 2, 5, 6, 10, 12, 14, 15);
    assertThat(fields.getField(2).getVarintList()).containsExactly(-1L);
    assertThat(
            com.google.protobuf.Timestamp.parseFrom(
                fields.getField(5).getLengthDelimitedList().getFirst()))
        .isEqualTo(
            com.google.protobuf.Timestamp.newBuilder()
                .setSeconds(DUE / 1000)
                .setNanos(123_000_000)
                .build());
    assertThat(
            com.google.protobuf.Duration.parseFrom(
                fields.getField(6).getLengthDelimitedList().getFirst()))
        .isEqualTo(
            com.google.protobuf.Duration.newBuilder().setSeconds(1).setNanos(500_000_000).build());
    assertThat(fields.getField(10).getFixed64List()).containsExactly(-1L);
    assertThat(fields.getField(14).getLengthDelimitedList().getFirst().toByteArray())
        .containsExactly(1, 2);
  }

  @Test
  void madeUpValuesVaryAndSurviveTheirJsonForm() throws IOException {
    for (Path schema : List.of(AVRO, PROTO)) {
      Workload workload = workload(schema, "id: order_id");
      ValueFormat format = TopicFormats.of(workload.topic("t")).value();
      List<Value> decoded = new ArrayList<>();
      for (byte[] value : values(workload, 600)) {
        decoded.add(format.decode(value));
        assertThat(
                format.encode(
                    JsonFormat.INSTANCE.decode(JsonFormat.INSTANCE.encode(decoded.getLast()))))
            .isEqualTo(value);
      }
      assertThat(decoded)
          .map(order -> order.at(List.of("order_id")).asText())
          .doesNotHaveDuplicates();
      assertThat(decoded.stream().map(order -> order.at(List.of("status")).asText()).distinct())
          .containsExactlyInAnyOrder("OPEN", "PAID", "SHIPPED");
      assertThat(decoded.stream().map(order -> order.at(List.of("lines", "2")) == null).distinct())
          .hasSize(2);
    }
  }

  @Test
  void damagedBytesGiveAValueOrOneReason() {
    Random random = new Random(1);
    for (Path schema : List.of(AVRO, PROTO)) {
      Workload workload = workload(schema, "");
      ValueFormat format = TopicFormats.of(workload.topic("t")).value();
      int refused = 0;
      for (byte[] value : values(workload, 3000)) {
        byte[] damaged = Arrays.copyOf(value, value.length - random.nextInt(2));
        random.ints(3, 0, damaged.length).forEach(at -> damaged[at] = (byte) random.nextInt());
        try {
          assertThat(format.decode(damaged)).isInstanceOf(Value.Members.class);
        } catch (FormatException e) {
          assertThat(e).hasMessageMatching("the value is not \\w+ of the \\w+ shop.Order");
          refused++;
        }
      }
      assertThat(refused).isBetween(1000, 2999);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          avsc  | "customer": {{number 1..3000000000}}      | field customer: it takes a whole number of 32 bits
          avsc  | "status": "{{choice PAID, LOST}}"         | field status: it takes one of OPEN, PAID, SHIPPED
          avsc  | "total": {{number 0.001..1}}              | field total: it takes a decimal of 9 digits, 2 of them
          avsc  | "address": {"town": "x"}                  | field address.town: unknown field "town"; the choices are city, opens
          avsc  | "address": {}                             | field address.city: it is missing
          avsc  | "lines": [{"product_id": "{{uuid}}"}]     | field lines.product_id: it takes a whole number
          avsc  | "order_id": "o-{{uuid}}"                  | field order_id: it takes a UUID
          avsc  | "payment": true                           | field payment: it takes string or long or Card
          avsc  | "note": "\\ud800"                         | field note: a text holds a lone surrogate
          proto | "voucher": "a", "card": 1                 | field card: it is in one oneof with voucher
          proto | "lines": [{"product_id": -1}]             | field lines.product_id: it takes an unsigned
          proto | "placed_at": "soon"                       | field placed_at: it takes {{time}}
          proto | "labels": ["a"]                           | field labels: it takes an object, not an array
          """)
  void aFieldThatDoesNotFitIsNamed(String extension, String field, String message) {
    assertThatThrownBy(() ->
            workload(
                extension.equals("avsc") ? AVRO : PROTO,
                "template: '{" + REQUIRED + ", " + field + "}'"))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("template: " + message)
        .hasMessageNotContaining("\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a.avsc  | {"type": "record", "name": "A", "fields": [                         | line 1 is not JSON
          a.avsc  | {"type": "record", "name": "A", "fields": [{"name": "b", "type": "x.B"}]} | x.B
          a.avsc  | {"type": "record", "fields": []}                                    | No name
          a.avsc  | {"type": "record", "name": "A", "fields": [{"name": "a", "type": "A"}]} | must always contain itself
          a.avsc  | ``                                                                  | not a valid Avro schema
          a.proto | message A { string a = 1 }                                          | a syntax error in
          a.proto | syntax = "proto3"; import "b.proto"; message A { B b = 1; }         | The import b.proto was not found
          a.proto | syntax = "proto3"; message A { int32 a = 1; int32 b = 1; }          | number 1 has already been used
          a.proto | syntax = "proto3"; message A {} message B {}                        | choose one, as in
          a.proto | ``                                                                  | it defines no message
          a.xsd   | <a/>                                                                | neither an .avsc nor a .proto
          """)
  void aBrokenSchemaGivesOneLine(String name, String text, String message) throws IOException {
    Path file = Files.writeString(dir.resolve(name), text);
    assertThatThrownBy(() -> workload(file, ""))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("schema: ")
        .hasMessageContaining(message)
        .hasMessageNotContaining("\n");
  }

  @Test
  void aSchemaMeansTheSameHoweverItWasSaved() throws IOException {
    Map<String, String> schemas =
        Map.of(
            "a.avsc",
            "// é\n{\"type\": \"enum\",\n\"name\": \"A\", \"symbols\": [\"X\", \"Y\"]}\n",
            "A.PROTO",
"""
// é
syntax = "proto3";
import "google/type/money.proto";
message A { google.type.Money m = 1; }
""");
    for (Map.Entry<String, String> schema : schemas.entrySet()) {
      Path file = Files.writeString(dir.resolve(schema.getKey()), schema.getValue());
      List<byte[]> clean = values(workload(file, ""), 20);
      for (Charset charset : List.of(UTF_8, StandardCharsets.UTF_16LE, StandardCharsets.UTF_16BE)) {
        Files.writeString(file, "\uFEFF" + schema.getValue().replace("\n", "\r\n"), charset);
        assertThat(values(workload(file, ""), 20)).containsExactlyElementsOf(clean);
      }
    }
  }

  @Test
  void theWireIndexNamesANestedMessageAndIsReadBack() {
    SchemaFormat line = SchemaFiles.parse(PROTO, "Order.Line");
    assertThat(line.wireIndex()).containsExactly(4, 2, 0);
    assertThat(SchemaFiles.parse(PROTO, "Refund").wireIndex()).containsExactly(0);
    assertThat(
            SchemaFiles.parse(PROTO, "Refund")
                .readWireIndex(ByteBuffer.wrap(line.wireIndex()))
                .typeName())
        .isEqualTo("shop.Order.Line");
  }

  @Test
  void aKeyWithASchemaHasTheKeyInItsField() throws IOException {
    Path key =
        Files.writeString(
            dir.resolve("key.avsc"),
            "{\"type\": \"record\", \"name\": \"K\", \"fields\": [{\"name\": \"id\", \"type\":"
                + " \"int\"}]}");
    assertThat(
            new MessageGenerators(workload(AVRO, "keys: {range: 3..3}\nkey_schema: " + key), 0)
                .of("t", 0)
                .next(DUE)
                .key())
        .containsExactly(6);
    assertThatThrownBy(() -> workload(AVRO, "keys: {count: 3}\nkey_schema: " + key))
        .hasMessageContaining("key_schema: field id: it takes a whole number");
  }

  @Test
  void aSinksParameterMustBeInTheSchema() {
    String drill =
        "name: t\nphases: [{steady: {for: 1s}}]\nworkload: {rate: 1/s, topics: {t: {schema: %s}}}\n"
                .formatted(AVRO)
            + "groups: {g: {sink: {mode: sql, statement: 'SELECT %s'}}}";
    assertThat(
            DrillLoader.parse(
                    drill.formatted(
                        ":lines.7.weight, :labels.any, :payment.token,"
                            + " :replaces.replaces.replaces.note"))
                .groups())
        .hasSize(1);
    assertThatThrownBy(() -> DrillLoader.parse(drill.formatted(":address.citi")))
        .hasMessageContaining("did you mean \"address.city\"");
  }
}
