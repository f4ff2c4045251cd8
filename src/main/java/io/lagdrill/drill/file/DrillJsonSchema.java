package io.lagdrill.drill.file;

import static io.lagdrill.core.OrderedMaps.object;

import io.lagdrill.core.unit.Rate;
import io.lagdrill.drill.ColdStart;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.KafkaSpec;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.SizeMix;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Builds the JSON Schema of a drill file for editors, as maps and lists. The schema covers keys and
 * shapes, and leaves units and contradictions to {@code validate}.
 */
public final class DrillJsonSchema {
  private static final Map<String, Object> VARIABLE = object("type", "string", "pattern", "\\$\\{");

  private DrillJsonSchema() {}

  public static Map<String, Object> ofDrill() {
    Map<String, Object> schema =
        object("$schema", "http://json-schema.org/draft-07/schema#", "title", "A lagdrill drill");
    schema.putAll(section(Drill.class));
    schema.put("type", "object");
    schema.put("patternProperties", object("^x-", object()));
    return schema;
  }

  private static Map<String, Object> section(Type type) {
    Map<String, Object> properties = object();
    List<String> required = new ArrayList<>();
    for (SettingKey key : SettingKey.of(type).values()) {
      Map<String, Object> property = object("description", key.setting().value());
      property.putAll(
          key.isCommand() ? object("type", "array", "items", anyScalar()) : of(key.type()));
      if (key.type() == ColdStart.class) {
        property.put("type", List.of("boolean", "string", "array", "null"));
      }
      if (type == KafkaSpec.class && key.name().equals("bootstrap")) {
        property.put("type", List.of("string", "array"));
      }
      if (!key.setting().defaultValue().isEmpty()) {
        property.put("default", key.setting().defaultValue());
      }
      if (key.required() || ServerAddresses.isAddress(type, key.name())) {
        required.add(key.name());
      }
      properties.put(key.name(), property);
    }
    Map<String, Object> section =
        object(
            "type",
            List.of("object", "null"),
            "properties",
            properties,
            "additionalProperties",
            false);
    if (!required.isEmpty()) {
      section.put("required", required);
    }
    return section;
  }

  private static Map<String, Object> of(Type type) {
    Class<?> raw = SettingKey.raw(type);
    if (raw == List.class) {
      Type element = SettingKey.element(type);
      return object(
          "type",
          element == String.class ? List.of("array", "string", "null") : List.of("array", "null"),
          "items",
          of(element));
    }
    if (raw == Map.class) {
      return object(
          "type", List.of("object", "null"), "additionalProperties", of(SettingKey.element(type)));
    }
    if (raw == Phase.class) {
      Map<String, Object> kinds = object();
      SettingKey.phases().forEach((kind, section) -> kinds.put(kind, section(section)));
      return object(
          "type",
          "object",
          "properties",
          kinds,
          "additionalProperties",
          false,
          "minProperties",
          1,
          "maxProperties",
          1);
    }
    if (raw == Expectation.class) {
      return object("anyOf", List.of(object("type", "string"), section(raw)));
    }
    if (raw == Phase.ConsumersByGroup.class) {
      return object(
          "type",
          List.of("string", "number", "object", "null"),
          "additionalProperties",
          anyScalar());
    }
    if (raw == SizeMix.class) {
      return object(
          "type", List.of("string", "object", "null"), "additionalProperties", anyScalar());
    }
    if (raw.isEnum()) {
      return object("anyOf", List.of(object("enum", ScalarType.words(raw)), VARIABLE));
    }
    if (!SettingKey.of(raw).isEmpty()) {
      return section(raw);
    }
    Map<String, Object> schema = anyScalar();
    ScalarType scalar = ScalarType.of(raw);
    if (scalar != null && raw.getPackageName().equals(Rate.class.getPackageName())) {
      schema.put("examples", List.of(scalar.example));
    }
    return schema;
  }

  private static Map<String, Object> anyScalar() {
    return object("type", List.of("string", "number", "boolean", "null"));
  }
}
