package io.lagdrill.drill.file;

import io.lagdrill.drill.Setting;
import io.lagdrill.drill.Setting.Content;
import io.lagdrill.drill.Setting.Smoke;

/**
 * The place of a value in a drill, with the traits that it declares or inherits from its sections.
 *
 * @param dotted the whole path, such as {@code groups.billing.consumer.fetch.min.bytes}
 * @param name the last step of the path, which may hold dots of its own
 */
record SettingPath(String dotted, String name, Content content, Smoke smoke) {
  static final SettingPath ROOT = new SettingPath("", "", Content.INHERITED, Smoke.INHERITED);

  /** Returns the path of a declared key of this section. */
  SettingPath child(SettingKey key) {
    Setting declared = key.setting();
    return new SettingPath(
        dottedChild(key.name()),
        key.name(),
        declared.content() == Content.INHERITED ? content : declared.content(),
        declared.smoke() == Smoke.INHERITED ? smoke : declared.smoke());
  }

  /** Returns the path of an entry of this map or list, given its name or index. */
  SettingPath entry(Object nameOrIndex) {
    String entry = nameOrIndex.toString();
    return new SettingPath(dottedChild(entry), entry, content, smoke);
  }

  String dottedChild(String child) {
    return dotted.isEmpty() ? child : dotted + "." + child;
  }

  /** Returns whether this is a TLS or SASL setting of a producer or consumer. */
  boolean isClientLogin() {
    return content == Content.CLIENT_SETTINGS && name.matches("(sasl|ssl|security)\\..*");
  }
}
