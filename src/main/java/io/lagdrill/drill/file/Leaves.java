package io.lagdrill.drill.file;

import static java.util.Objects.requireNonNull;

import io.lagdrill.drill.Expectation;
import io.lagdrill.drill.Guard;
import io.lagdrill.drill.Setting;
import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.Template;
import io.lagdrill.drill.file.Binder.Slot;
import io.lagdrill.drill.file.Tree.Fields;
import io.lagdrill.drill.file.Tree.Text;
import io.lagdrill.unit.Bytes;
import io.lagdrill.unit.Human;
import io.lagdrill.unit.Share;
import io.lagdrill.unit.Typed;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the values that have no settings inside them. */
final class Leaves {
  private static final long LARGEST_MESSAGE = 64 * Bytes.MB;

  private final Problems problems;
  private final Expressions expressions;
  private final Path folder;
  private final Overrides overrides;
  private final Map<String, List<String>> variables = new HashMap<>();

  /** Reads with relative paths of the file starting at {@code folder}. */
  Leaves(Problems problems, Declared declared, Path folder, Overrides overrides) {
    this.problems = problems;
    this.expressions = new Expressions(declared, overrides.scale());
    this.folder = folder;
    this.overrides = overrides;
  }

  /** The environment variables that went into each setting, by its path. */
  Map<String, List<String>> variables() {
    return variables;
  }

  Object read(Class<?> type, Tree tree, Slot slot) {
    if (type == SizeMix.class && tree instanceof Fields mix) {
      return mix(mix, slot);
    }
    if (!(tree instanceof Text text)) {
      fail(tree.where(), slot, "it takes one value; text that starts with { or [ needs quotes");
    } else if (text.unresolved() != null) {
      if (overrides.smoke() && Smoke.leavesOut(slot.path())) {
        problems.markBroken(slot.path());
      } else {
        fail(text.where(), slot, text.unresolved());
      }
    } else if (!text.absent()) {
      variables.put(slot.path(), text.variables());
      try {
        return parse(type, text, slot.key());
      } catch (IllegalArgumentException e) {
        fail(text.where(), slot, withoutEnvironment(String.valueOf(e.getMessage()), text));
      }
    }
    return standIn(type);
  }

  /** A variable in the wrong place may hold a secret, so its name is shown for its value. */
  private static String withoutEnvironment(String message, Text text) {
    if (text.variables().isEmpty()) {
      return message;
    }
    int hint = message.indexOf("; did you mean");
    String cause = hint < 0 ? message : message.substring(0, hint);
    return cause.replaceFirst("\".*\"", "(from " + String.join(" and ", text.variables()) + ")")
        + message.substring(cause.length());
  }

  private void fail(Where where, Slot slot, String message) {
    String key = slot.key().name();
    problems.add(where, (key.equals("that") ? "expect" : key) + ": " + message);
    problems.markBroken(slot.path());
  }

  private Object parse(Class<?> type, Text text, Key key) {
    String typed = text.orEmpty();
    if (type.isEnum()) {
      return Scalar.choice(type, "value", typed);
    }
    if (type == Guard.Condition.class) {
      return expressions.condition(typed);
    }
    if (type == Expectation.Claim.class) {
      return expressions.claim(typed);
    }
    if (type == Template.class) {
      return typed.equals(Secrets.HIDDEN) ? standIn(type) : TemplateParser.parse(typed);
    }
    if (type == SizeMix.class) {
      return new SizeMix(List.of(new SizeMix.Entry(messageSize(typed), 1)));
    }
    Scalar scalar = requireNonNull(Scalar.of(type), type.getName());
    Object value = scalar.parse(typed);
    Setting setting = key.setting();
    if (!setting.least().isEmpty()
        && scalar.magnitude(value) < scalar.magnitude(scalar.parse(setting.least()))) {
      throw new IllegalArgumentException(
          Typed.quote(typed) + " is too small; the least is " + setting.least());
    }
    if (!setting.most().isEmpty()
        && scalar.magnitude(value) > scalar.magnitude(scalar.parse(setting.most()))) {
      throw new IllegalArgumentException(
          Typed.quote(typed) + " is too large; the limit is " + setting.most());
    }
    if (value instanceof Path path) {
      // What the shell supplied starts where the shell is.
      boolean ofFile = text.where().inFile() && text.variables().isEmpty();
      return (ofFile ? folder.resolve(path) : path).toAbsolutePath().normalize();
    }
    return setting.scaled() && overrides.scale() != 1
        ? scalar.scale(value, overrides.scale())
        : value;
  }

  private SizeMix mix(Fields mix, Slot slot) {
    Map<Integer, Double> shares = new LinkedHashMap<>();
    mix.values()
        .forEach(
            (size, tree) -> {
              try {
                int bytes = messageSize(size);
                if (!tree.absent()
                    && shares.put(bytes, ((Share) read(Share.class, tree, slot)).value()) != null) {
                  fail(mix.whereIs(size), slot, Typed.quote(size) + " is in the mix twice");
                }
              } catch (IllegalArgumentException e) {
                fail(mix.whereIs(size), slot, String.valueOf(e.getMessage()));
              }
            });
    double sum = shares.values().stream().mapToDouble(Double::doubleValue).sum();
    if (Math.abs(sum - 1) > WorkloadChecks.ROUNDING) {
      problems.at(
          slot.path(), "the shares of the sizes add up to " + Human.share(sum) + ", not 100%");
      return (SizeMix) standIn(SizeMix.class);
    }
    double whole = Math.abs(sum - 1) < 1e-9 ? 1 : sum;
    return new SizeMix(
        shares.entrySet().stream()
            .filter(share -> share.getValue() > 0)
            .map(share -> new SizeMix.Entry(share.getKey(), share.getValue() / whole))
            .toList());
  }

  private static int messageSize(String text) {
    long bytes = Bytes.parse(text).value();
    if (bytes < 1 || bytes > LARGEST_MESSAGE) {
      throw new IllegalArgumentException(
          "%s is no size for a message; the limits are 1B and %s"
              .formatted(Typed.quote(text), Human.bytes((double) LARGEST_MESSAGE)));
    }
    return (int) bytes;
  }

  private Object standIn(Class<?> type) {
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
      return new Template(Secrets.HIDDEN, List.of(new Template.Literal("{}")));
    }
    if (type == SizeMix.class) {
      return new SizeMix(List.of(new SizeMix.Entry(1, 1)));
    }
    Scalar scalar = requireNonNull(Scalar.of(type), type.getName());
    return scalar.parse(scalar.example);
  }
}
