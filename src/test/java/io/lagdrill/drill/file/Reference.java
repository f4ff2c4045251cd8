package io.lagdrill.drill.file;

import static java.util.stream.Collectors.joining;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Phase;
import io.lagdrill.drill.Setting;
import io.lagdrill.drill.SizeMix;
import io.lagdrill.signal.Signal;
import io.lagdrill.unit.Dimension;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;

/** The tables at the end of docs/drill-file.md, from the declarations. */
final class Reference {
  static final String HEADING = "## All signals\n";

  private final StringBuilder text = new StringBuilder(HEADING);

  private Reference() {}

  static String tables() {
    Reference reference = new Reference();
    reference.text.append("\n| signal | unit | per group | meaning |\n| --- | --- | --- | --- |\n");
    for (Signal signal : Signal.values()) {
      reference.row(
          "`" + signal.key() + "`",
          unit(signal.dimension()),
          signal.perGroup() ? "yes" : "",
          signal.meaning());
    }
    reference.text.append("\n## All keys\n");
    reference.table("Top level");
    Key.of(Drill.class).values().stream()
        .filter(key -> !hasKeys(key.type()))
        .forEach(key -> reference.key("", key));
    for (Key key : Key.of(Drill.class).values()) {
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
    return Key.raw(type) == List.class || Key.raw(type) == Map.class;
  }

  private static boolean hasKeys(Type type) {
    return isCollection(type)
        ? hasKeys(Key.element(type))
        : type == Phase.class || !Key.of(type).isEmpty();
  }

  private void inside(Type type, String prefix) {
    if (isCollection(type)) {
      inside(
          Key.element(type),
          prefix + (Key.raw(type) == Map.class ? "NAME." : prefix.isEmpty() ? "" : "N."));
    } else if (type == Phase.class) {
      Key.phases().forEach((kind, section) -> inside(section, kind + "."));
    } else {
      Key.of(type).values().forEach(key -> key(prefix, key));
    }
  }

  private void key(String prefix, Key key) {
    Setting setting = key.setting();
    String range =
        setting.most().isEmpty()
            ? setting.least().matches("|1|1ms") ? "" : ", from " + setting.least()
            : ", " + (setting.least().isEmpty() ? "up" : setting.least()) + " to " + setting.most();
    row(
        "`" + prefix + key.name() + "`",
        label(key.type()) + range,
        key.required() ? "required" : setting.or().isEmpty() ? "" : "`" + setting.or() + "`",
        setting.value());
    if (hasKeys(key.type())) {
      inside(key.type(), prefix + key.name() + ".");
    }
  }

  private static String label(Type type) {
    Class<?> raw = Key.raw(type);
    if (raw.isEnum()) {
      return Scalar.words(raw).stream().collect(joining("`, `", "`", "`"));
    }
    Scalar scalar = Scalar.of(type);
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
      default -> Scalar.word(dimension);
    };
  }

  private void row(String... cells) {
    text.append("| ").append(String.join(" | ", cells)).append(" |\n");
  }
}
