package io.lagdrill.drill.mask;

import io.lagdrill.drill.message.FieldLeaves;
import io.lagdrill.drill.message.IdShape;
import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.FieldPaths;
import io.lagdrill.drill.value.TimeStyle;
import io.lagdrill.drill.value.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Learns from real messages what kind each field is. It considers only fields whose names are not
 * masked.
 */
public final class FieldSurvey {
  /** With fewer values than this, it means nothing that they all differ. */
  private static final int MIN_VALUES = 20;

  private static final int MAX_SYMBOLS = 32;
  private static final double NEARLY_ALL = 0.95;
  private static final long MONTH_MICROS = 31L * 86_400 * 1_000_000;

  /** A time that is further than this from its message's is no time of the event. */
  private static final long MAX_AGE_MICROS = 24 * MONTH_MICROS;

  private static final Pattern ID_NAME =
      Pattern.compile(
          "(?i)(.*[^a-z])?(id|ids|uuid|guid|key|ref|reference|no|nr|number|seq|sequence|sku)|(?-i:.*[a-z](Id|ID|Ids|Uuid|Key|Ref|No|Number))");
  private static final Pattern ENTITY_NAME =
      Pattern.compile(
          "(?i)(.*[^a-z])?(customer|user|account|product|merchant|tenant|store|shop|seller|buyer|order|device|session)s?");
  private static final Pattern TIME_NAME =
      Pattern.compile(
          "(?i).*(time|date|stamp|created|updated|_at|_ts|\\bts|_ms).*|(?-i:.*[a-z]At)");
  private static final Pattern TOKEN = Pattern.compile("(?=\\S*\\d)\\S{1,200}");
  private static final Pattern OPAQUE = Pattern.compile(".*[-\\p{XDigit}]{16,}.*");

  /** What a field is. */
  public enum Kind {
    /** It has the value of the message's key. */
    KEY,
    /** It identifies something, and no two messages share a value. */
    UNIQUE,
    /** It identifies something that several messages refer to. */
    REFERENCE,
    /** It is a time close to that of its message. */
    TIME,
    /** It is a text with a few values, which no schema lists. */
    ENUM_LIKE,
    OTHER
  }

  private final FieldLeaves leaves;
  private final Map<String, Kind> kinds = new LinkedHashMap<>();
  private final List<@Nullable String> keys = new ArrayList<>();
  private final Map<String, Integer> equalToKey = new HashMap<>();
  private final Map<String, List<Long>> ages = new HashMap<>();
  private final int messages;

  public FieldSurvey(List<DecodedMessage> all, FieldNames names) {
    // A producer's retry repeats a whole value, and that does not make its id a reference.
    Set<Long> seen = new HashSet<>();
    List<DecodedMessage> distinct =
        all.stream().filter(message -> seen.add(fingerprint(message.value()))).toList();
    messages = distinct.size();
    leaves = FieldLeaves.ofMessages(distinct);
    distinct.forEach(this::observe);
    leaves.paths().stream()
        .filter(path -> names.shownPaths().contains(path) && !path.startsWith(FieldPaths.KEY))
        .forEach(path -> kinds.put(path, kindOf(path)));
  }

  private static long fingerprint(Value value) {
    long[] hash = {0};
    FieldPaths.forEach(
        value,
        FieldPaths.VALUE,
        (_, leaf) -> hash[0] = IdShape.scramble(hash[0] + Objects.hashCode(leaf.asText())));
    return hash[0];
  }

  /** Returns the leaves of a key, of which a plain key has one. */
  public static List<Value> leavesOf(Value key) {
    List<Value> found = new ArrayList<>();
    FieldPaths.forEach(key, FieldPaths.KEY, (_, leaf) -> found.add(leaf));
    return found;
  }

  /** Returns a key as one text, or null if there is none. */
  public static @Nullable String textOf(Value key) {
    List<Value> parts = leavesOf(key);
    return parts.isEmpty()
        ? null
        : parts.stream().map(Value::asText).collect(Collectors.joining("\0"));
  }

  private void observe(DecodedMessage message) {
    String key = textOf(message.key());
    keys.add(key);
    message.forEach((path, leaf) -> {
      if (key != null && key.equals(leaf.asText()) && IdShape.canBeId(leaf)) {
        equalToKey.merge(path, 1, Integer::sum);
      }
      ageOf(leaf, message)
          .ifPresent(age -> ages.computeIfAbsent(path, _ -> new ArrayList<>()).add(age));
    });
  }

  /**
   * Returns how long before its message a leaf's time lies, if it is a time and not far from the
   * message's.
   */
  public static Optional<Long> ageOf(Value leaf, DecodedMessage message) {
    Long sent = message.sentMicros();
    return sent == null
        ? Optional.empty()
        : TimeStyle.parse(leaf)
            .map(time -> sent - time.micros())
            .filter(age -> Math.abs(age) <= MAX_AGE_MICROS);
  }

  private Kind kindOf(String path) {
    List<Value> values = leaves.at(path);
    if (equalToKey.getOrDefault(path, 0) >= NEARLY_ALL * values.size()
        && !leaves.isRepeated(path)) {
      return Kind.KEY;
    }
    if (isTime(path, values)) {
      return Kind.TIME;
    }
    if (values.size() < MIN_VALUES
        || !values.stream().allMatch(IdShape::canBeId)
        || TimeStyle.parse(new Value.Text(text(values.getFirst()))).isPresent()) {
      return Kind.OTHER;
    }
    long distinct = distinct(path);
    boolean texts = values.getFirst() instanceof Value.Text;
    boolean tokens =
        values.stream().filter(value -> TOKEN.matcher(text(value)).matches()).count()
            >= values.size() / 2.0;
    boolean named = ID_NAME.matcher(path).matches() || ENTITY_NAME.matcher(path).matches();
    if (tokens && distinct == values.size() && (named || texts)) {
      return Kind.UNIQUE;
    }
    if (tokens
        && distinct > 1
        && (named || (texts && OPAQUE.matcher(text(values.getFirst())).matches()))) {
      return Kind.REFERENCE;
    }
    return texts && distinct <= MAX_SYMBOLS && values.size() >= 10 * distinct
        ? Kind.ENUM_LIKE
        : Kind.OTHER;
  }

  /** A number may look like a time by chance, so it must be named like one or lie very close. */
  private boolean isTime(String path, List<Value> values) {
    boolean certain = values.getFirst() instanceof Value.Text || TIME_NAME.matcher(path).matches();
    return ages.getOrDefault(path, List.of()).stream()
            .filter(age -> certain || Math.abs(age) <= MONTH_MICROS)
            .count()
        >= 0.9 * values.size();
  }

  private static String text(Value leaf) {
    return Objects.requireNonNullElse(leaf.asText(), "");
  }

  private long distinct(String path) {
    return leaves.at(path).stream().map(Value::asText).distinct().count();
  }

  /** Returns the paths of one kind, in the order of the messages' fields. */
  public List<String> paths(Kind kind) {
    return kinds.keySet().stream().filter(path -> kinds.get(path) == kind).toList();
  }

  public List<Value> valuesAt(String path) {
    return leaves.at(path);
  }

  /** Returns whether nearly every message has another value at a path. */
  public boolean isVaried(String path) {
    return distinct(path) > leaves.at(path).size() / 2;
  }

  public Set<String> allPaths() {
    return kinds.keySet();
  }

  /** Returns the field of the value that equals the key in every message. */
  public Optional<String> keyField() {
    return paths(Kind.KEY).stream().filter(this::isInEveryValue).findFirst();
  }

  /** Returns whether no two messages have the same key. */
  public boolean hasUniqueKeys() {
    return keys.size() >= MIN_VALUES
        && !keys.contains(null)
        && new HashSet<>(keys).size() == keys.size();
  }

  /**
   * Returns the field that identifies a message: the key's if keys are unique, or else the
   * likeliest unique one.
   */
  public Optional<String> id() {
    return keyField()
        .filter(_ -> hasUniqueKeys())
        .or(() ->
            paths(Kind.UNIQUE).stream()
                .filter(this::isInEveryValue)
                .min(
                    Comparator.comparing((String path) -> !ID_NAME.matcher(path).matches())
                        .thenComparing(path -> path.contains("."))));
  }

  private boolean isInEveryValue(String path) {
    return !path.startsWith(FieldPaths.HEADER)
        && !leaves.isRepeated(path)
        && leaves.at(path).size() == messages;
  }

  /**
   * Returns whether a path has the same leaves as another, as a header that repeats the id does.
   */
  public boolean repeats(String path, String other) {
    return leaves.areEqual(path, other);
  }
}
