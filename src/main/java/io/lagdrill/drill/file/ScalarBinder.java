package io.lagdrill.drill.file;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.Share;
import io.lagdrill.core.unit.UnitParser;
import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.SecretRedactor;
import io.lagdrill.drill.Setting;
import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.Template;
import io.lagdrill.drill.file.DrillBinder.Slot;
import io.lagdrill.drill.file.YamlNode.Mapping;
import io.lagdrill.drill.file.YamlNode.Scalar;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Parses the value of each setting that is not a section, a list or a map of settings. */
final class ScalarBinder {
  private static final long MAX_MESSAGE_BYTES = 64 * Bytes.MB;

  private final ValidationErrors errors;
  private final ExpressionParser expressions;
  private final Path folder;
  private final DrillOverrides overrides;
  private final Map<String, List<String>> variables = new HashMap<>();

  /** Creates a binder that resolves the drill file's relative paths against {@code folder}. */
  ScalarBinder(
      ValidationErrors errors, SymbolTable symbols, Path folder, DrillOverrides overrides) {
    this.errors = errors;
    this.expressions = new ExpressionParser(symbols, overrides.scale());
    this.folder = folder;
    this.overrides = overrides;
  }

  /** Returns the environment variables that went into each setting, by its path. */
  Map<String, List<String>> variables() {
    return variables;
  }

  Object read(Class<?> type, YamlNode tree, Slot slot) {
    if (type == SizeMix.class && tree instanceof Mapping mix) {
      return mix(mix, slot);
    }
    if (!(tree instanceof Scalar text)) {
      fail(tree.position(), slot, "it takes one value; text that starts with { or [ needs quotes");
    } else if (text.unresolved() != null) {
      if (overrides.smoke() && SmokeShrinker.allowsUnsetVariables(slot.setting())) {
        errors.markBroken(slot.path());
      } else {
        fail(text.position(), slot, text.unresolved());
      }
    } else if (!text.absent()) {
      variables.put(slot.path(), text.variables());
      try {
        return parse(type, text, slot.key());
      } catch (IllegalArgumentException e) {
        fail(text.position(), slot, withoutEnvironment(String.valueOf(e.getMessage()), text));
      }
    }
    return placeholder(type);
  }

  /** A variable in the wrong place may hold a secret, so its name is shown for its value. */
  private static String withoutEnvironment(String message, Scalar text) {
    if (text.variables().isEmpty()) {
      return message;
    }
    int hint = message.indexOf("; did you mean");
    String cause = hint < 0 ? message : message.substring(0, hint);
    return cause.replaceFirst("\".*\"", "(from " + String.join(" and ", text.variables()) + ")")
        + message.substring(cause.length());
  }

  private void fail(SourcePosition position, Slot slot, String message) {
    String key = slot.key().name();
    errors.add(position, (key.equals("that") ? "expect" : key) + ": " + message);
    errors.markBroken(slot.path());
  }

  private Object parse(Class<?> type, Scalar text, SettingKey key) {
    String typed = text.orEmpty();
    if (type.isEnum()) {
      return ScalarType.choice(type, "value", typed);
    }
    if (type == Guard.Condition.class) {
      return expressions.condition(typed);
    }
    if (type == Expectation.Claim.class) {
      return expressions.claim(typed);
    }
    if (type == Template.class) {
      return typed.equals(SecretRedactor.HIDDEN) ? placeholder(type) : TemplateParser.parse(typed);
    }
    if (type == SizeMix.class) {
      return new SizeMix(List.of(new SizeMix.Entry(messageSize(typed), 1)));
    }
    ScalarType scalar = requireNonNull(ScalarType.of(type), type.getName());
    Setting setting = key.setting();
    Object value = SettingValues.parse(scalar, setting, typed);
    if (value instanceof Path path) {
      // A path from --set or from a variable is relative to the working directory.
      boolean relativeToDrill = text.position().inFile() && text.variables().isEmpty();
      return (relativeToDrill ? folder.resolve(path) : path).toAbsolutePath().normalize();
    }
    return setting.scaled() && overrides.scale() != 1
        ? scalar.scale(value, overrides.scale())
        : value;
  }

  private SizeMix mix(Mapping mix, Slot slot) {
    Map<Integer, Double> shares = new LinkedHashMap<>();
    mix.values()
        .forEach((size, tree) -> {
          try {
            int bytes = messageSize(size);
            if (!tree.absent()
                && shares.put(bytes, ((Share) read(Share.class, tree, slot)).value()) != null) {
              fail(mix.whereIs(size), slot, UnitParser.quote(size) + " is in the mix twice");
            }
          } catch (IllegalArgumentException e) {
            fail(mix.whereIs(size), slot, String.valueOf(e.getMessage()));
          }
        });
    double sum = shares.values().stream().mapToDouble(Double::doubleValue).sum();
    if (Math.abs(sum - 1) > WorkloadChecks.ROUNDING) {
      errors.at(
          slot.path(),
          "the shares of the sizes add up to " + HumanFormat.share(sum) + ", not 100%");
      return (SizeMix) placeholder(SizeMix.class);
    }
    double total = Math.abs(sum - 1) < 1e-9 ? 1 : sum;
    return new SizeMix(
        shares.entrySet().stream()
            .filter(share -> share.getValue() > 0)
            .map(share -> new SizeMix.Entry(share.getKey(), share.getValue() / total))
            .toList());
  }

  private static int messageSize(String text) {
    long bytes = Bytes.parse(text).value();
    if (bytes < 1 || bytes > MAX_MESSAGE_BYTES) {
      throw new IllegalArgumentException(
          "%s is not a valid message size; the limits are 1B and %s"
              .formatted(UnitParser.quote(text), HumanFormat.bytes((double) MAX_MESSAGE_BYTES)));
    }
    return (int) bytes;
  }

  private Object placeholder(Class<?> type) {
    if (type.isEnum()) {
      return type.getEnumConstants()[0];
    }
    if (type == Guard.Condition.class) {
      return expressions.condition("lag > 0");
    }
    if (type == Expectation.Claim.class) {
      return expressions.claim("rebalances == 0");
    }
    if (type == Template.class) {
      return new Template(SecretRedactor.HIDDEN, List.of(new Template.Literal("{}")));
    }
    if (type == SizeMix.class) {
      return new SizeMix(List.of(new SizeMix.Entry(1, 1)));
    }
    ScalarType scalar = requireNonNull(ScalarType.of(type), type.getName());
    return scalar.parse(scalar.example);
  }
}
