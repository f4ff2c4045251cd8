package io.lagdrill.drill.file;

import io.lagdrill.drill.Phase;
import io.lagdrill.drill.Setting;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A {@link Setting} and the record component that declares it. */
record SettingKey(String name, Setting setting, RecordComponent component) {
  private static final Pattern WORD_START = Pattern.compile("(?=[A-Z])");
  private static final ClassValue<Map<String, SettingKey>> DECLARED =
      new ClassValue<>() {
        @Override
        protected Map<String, SettingKey> computeValue(Class<?> section) {
          Map<String, SettingKey> keys = new LinkedHashMap<>();
          for (RecordComponent component :
              section.isRecord() ? section.getRecordComponents() : new RecordComponent[0]) {
            Setting setting = component.getAnnotation(Setting.class);
            if (setting != null) {
              String name = setting.key().isEmpty() ? snake(component.getName()) : setting.key();
              keys.put(name, new SettingKey(name, setting, component));
            }
          }
          return keys;
        }
      };

  /** Returns the keys of a section in order, or none for any other type. */
  static Map<String, SettingKey> of(Type type) {
    return DECLARED.get(raw(type));
  }

  static Class<?> raw(Type type) {
    return (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
  }

  /** Returns the type of a list's elements or a map's values. */
  static Type element(Type type) {
    Type[] arguments = ((ParameterizedType) type).getActualTypeArguments();
    return arguments[arguments.length - 1];
  }

  /**
   * Returns the type of a section's key, or of any entry of a list or map. It is {@code Object} for
   * a name that nothing declares.
   */
  static Type childType(Type parent, String name) {
    SettingKey key = of(parent).get(name);
    if (key != null) {
      return key.type();
    }
    return parent instanceof ParameterizedType ? element(parent) : Object.class;
  }

  /** Returns the record class of each kind of phase, by its key in a drill file. */
  static Map<String, Class<?>> phases() {
    Map<String, Class<?>> kinds = new LinkedHashMap<>();
    // The schema shows this order, and that of Phase.class.getPermittedSubclasses() is unspecified.
    for (Class<?> kind :
        List.of(
            Phase.Recovery.class, Phase.Warmup.class, Phase.Steady.class, Phase.Backlog.class)) {
      kinds.put(kind.getSimpleName().toLowerCase(Locale.ROOT), kind);
    }
    return kinds;
  }

  /** Returns the same with the search, which only a recorded drill has. */
  static Map<String, Class<?>> recordedPhases() {
    Map<String, Class<?>> kinds = phases();
    kinds.put(Phase.Kind.SEARCH.key(), Phase.Search.class);
    return kinds;
  }

  private static String snake(String camel) {
    return WORD_START.matcher(camel).replaceAll("_").toLowerCase(Locale.ROOT);
  }

  Type type() {
    return component.getGenericType();
  }

  boolean isCommand() {
    return setting.content() == Setting.Content.COMMAND;
  }

  boolean nullable() {
    return component.getAnnotatedType().isAnnotationPresent(Nullable.class);
  }

  /** Returns whether a file must give this key. A section is required if any of its keys is. */
  boolean required() {
    Class<?> type = component.getType();
    if (nullable()
        || !setting.defaultValue().isEmpty()
        || type == List.class
        || type == Map.class) {
      return false;
    }
    return of(type).isEmpty() || of(type).values().stream().anyMatch(SettingKey::required);
  }

  @Nullable Object valueIn(Object section) {
    try {
      return component.getAccessor().invoke(section);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }

  /** Returns a copy of a section with another value for one key. */
  static <T> T with(Class<T> type, T section, String name, @Nullable Object value) {
    List<@Nullable Object> values = new ArrayList<>();
    of(type).forEach((each, key) -> values.add(each.equals(name) ? value : key.valueIn(section)));
    return type.cast(construct(type, values));
  }

  static Object construct(Class<?> section, List<@Nullable Object> values) {
    Class<?>[] types =
        of(section).values().stream().map(key -> key.component.getType()).toArray(Class<?>[]::new);
    try {
      return section.getDeclaredConstructor(types).newInstance(values.toArray());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(section.getName(), e);
    }
  }
}
