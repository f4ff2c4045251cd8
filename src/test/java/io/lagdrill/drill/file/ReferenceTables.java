package io.lagdrill.drill.file;

import static java.util.stream.Collectors.joining;

import io.lagdrill.core.signal.Signal;
import io.lagdrill.core.unit.Dimension;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.Setting;
import io.lagdrill.drill.SizeMix;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;

/** Generates the tables at the end of docs/drill-file.md from the declarations. */
final class ReferenceTables {
  static final String HEADING = "## All signals\n";

  private final StringBuilder text = new StringBuilder(HEADING);

  private ReferenceTables() {}

  static String tables() {
    ReferenceTables reference = new ReferenceTables();
    reference.text.append("\n| signal | unit | per group | meaning |\n| --- | --- | --- | --- |\n");
    for (Signal signal : Signal.values()) {
      reference.row(
          "`" + signal.key() + "`",
          unit(signal.dimension()),
          signal.perGroup() ? "yes" : "",
          signal.description());
    }
    reference.text.append("\n## All keys\n");
    reference.table("Top level");
    SettingKey.of(Drill.class).values().stream()
        .filter(key -> !hasKeys(key.type()))
        .forEach(key -> reference.key("", key));
    for (SettingKey key : SettingKey.of(Drill.class).values()) {
      if (hasKeys(key.type())) {
        reference.table("`" + key.name() + "`\n\n" + key.setting().value());
        reference.inside(key.type(), "");
      }
    }
    return reference.text.toString();
  }

  private void table(String title) {
    text.append("\n### ")
        .append(title)
        .append("\n\n| key | value | default | meaning |\n| --- | --- | --- | --- |\n");
  }

  private static boolean isCollection(Type type) {
    return SettingKey.raw(type) == List.class || SettingKey.raw(type) == Map.class;
  }

  private static boolean hasKeys(Type type) {
    return isCollection(type)
        ? hasKeys(SettingKey.element(type))
        : type == Phase.class || !SettingKey.of(type).isEmpty();
  }

  private void inside(Type type, String prefix) {
    if (isCollection(type)) {
      inside(
          SettingKey.element(type),
          prefix + (SettingKey.raw(type) == Map.class ? "NAME." : prefix.isEmpty() ? "" : "N."));
    } else if (type == Phase.class) {
      SettingKey.phases().forEach((kind, section) -> inside(section, kind + "."));
    } else {
      SettingKey.of(type).values().forEach(key -> key(prefix, key));
    }
  }

  private void key(String prefix, SettingKey key) {
    Setting setting = key.setting();
    String range =
        setting.max().isEmpty()
            ? setting.min().matches("|1|1ms") ? "" : ", from " + setting.min()
            : ", " + (setting.min().isEmpty() ? "up" : setting.min()) + " to " + setting.max();
    row(
        "`" + prefix + key.name() + "`",
        label(key.type()) + range,
        key.required()
            ? "required"
            : setting.defaultValue().isEmpty() ? "" : "`" + setting.defaultValue() + "`",
        setting.value());
    if (hasKeys(key.type())) {
      inside(key.type(), prefix + key.name() + ".");
    }
  }

  private static String label(Type type) {
    Class<?> raw = SettingKey.raw(type);
    if (raw.isEnum()) {
      return ScalarType.words(raw).stream().collect(joining("`, `", "`", "`"));
    }
    ScalarType scalar = ScalarType.of(type);
    if (scalar != null) {
      return scalar.label;
    }
    return raw == List.class
        ? "list"
        : raw == Map.class
            ? "map"
            : raw == SizeMix.class ? "size or map" : hasKeys(type) ? "section" : "text";
  }

  private static String unit(Dimension dimension) {
    return switch (dimension) {
      case BYTES -> "size";
      case BYTE_RATE -> "size a second";
      case SECONDS -> "duration";
      default -> ScalarType.word(dimension);
    };
  }

  private void row(String... cells) {
    text.append("| ").append(String.join(" | ", cells)).append(" |\n");
  }
}
