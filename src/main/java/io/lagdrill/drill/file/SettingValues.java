package io.lagdrill.drill.file;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.unit.UnitParser;
import io.lagdrill.drill.Setting;

/**
 * Parses the value of a single setting, and checks it against the bounds that the setting declares.
 */
public final class SettingValues {
  private SettingValues() {}

  /**
   * Reads a whole number for one key of a section, as a drill file would.
   *
   * @throws IllegalArgumentException with a message for the user
   */
  public static int integer(Class<?> section, String key, String text) {
    return (Integer)
        parse(
            ScalarType.INTEGER,
            requireNonNull(SettingKey.of(section).get(key), key).setting(),
            text);
  }

  static Object parse(ScalarType type, Setting setting, String text) {
    Object value = type.parse(text);
    if (!setting.min().isEmpty()
        && type.magnitude(value) < type.magnitude(type.parse(setting.min()))) {
      throw new IllegalArgumentException(
          UnitParser.quote(text) + " is too small; the least is " + setting.min());
    }
    if (!setting.max().isEmpty()
        && type.magnitude(value) > type.magnitude(type.parse(setting.max()))) {
      throw new IllegalArgumentException(
          UnitParser.quote(text) + " is too large; the limit is " + setting.max());
    }
    return value;
  }
}
