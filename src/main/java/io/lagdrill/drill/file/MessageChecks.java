package io.lagdrill.drill.file;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.FieldKind;
import io.lagdrill.drill.KeySpec;
import io.lagdrill.drill.SecretRedactor;
import io.lagdrill.drill.Template;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.message.Stamp;

/** Checks that the settings which say where a topic's messages come from go together. */
final class MessageChecks {
  private final String path;
  private final Topic topic;
  private final ValidationErrors errors;
  private boolean sound = true;

  private MessageChecks(String path, Topic topic, ValidationErrors errors) {
    this.path = path;
    this.topic = topic;
    this.errors = errors;
  }

  /** Returns whether the topic's messages can be compiled. */
  static boolean check(Drill drill, String name, ValidationErrors errors) {
    MessageChecks checks =
        new MessageChecks("workload.topics." + name, drill.workload().topic(name), errors);
    checks.source(drill);
    checks.keys();
    checks.fields();
    checks.templates();
    Template template = checks.topic.template();
    return checks.sound
        && !errors.isBroken(checks.path)
        && (template == null || !template.text().equals(SecretRedactor.HIDDEN));
  }

  private void require(boolean holds, String setting, String text) {
    errors.require(holds, path + "." + setting, text);
    sound &= holds;
  }

  private void source(Drill drill) {
    require(
        topic.template() == null || topic.samples() == null,
        "samples",
        "a topic takes a template or samples, not both");
    require(
        topic.message() == null || topic.schema() != null,
        "message",
        "message names a type of the topic's schema, and it has none");
    if (topic.mirror() != null) {
      require(
          drill.mirror() != null || errors.isBroken("mirror"),
          "mirror",
          "a mirrored topic needs the drill's mirror section, such as mirror: {bootstrap:"
              + " prod-1:9092}");
      require(
          topic.mirror().matches("[A-Za-z0-9._-]{1,249}"),
          "mirror",
          "mirror takes the name of a topic");
      require(
          topic.template() == null && topic.samples() == null,
          "mirror",
          "a mirrored topic takes no template and no samples");
      require(
          topic.share() == null,
          "share",
          "a mirrored topic's rate follows its source; set mirror.share in place of share");
      require(
          topic.sizes() == null,
          "sizes",
          "a mirrored topic has the sizes of its source; leave sizes out");
      require(
          topic.keyField() == null && topic.keyEncoding() == null && topic.keySchema() == null,
          "mirror",
          "a mirrored topic has the keys of its source; leave key_field, key_encoding and"
              + " key_schema out");
    }
  }

  private void keys() {
    if (topic.keys() != null) {
      distribution("keys", topic.keys());
    }
    topic.references().forEach((field, spec) -> distribution("references." + field, spec));
    String field = topic.keyField();
    if (field != null) {
      require(topic.keys() == null, "key_field", "a topic takes keys or a key_field, not both");
      require(
          field.equals(topic.id())
              || (topic.samples() != null
                  && !topic.fields().containsKey(field)
                  && !topic.references().containsKey(field)),
          "key_field",
          "key_field names the topic's id, or a field of its samples that does not change; for"
              + " other keys, use keys and {{key}}");
    }
    require(
        topic.keyEncoding() == null || topic.keySchema() == null,
        "key_encoding",
        "a topic takes a key_encoding or a key_schema, not both");
    require(
        topic.keyed()
            || topic.mirror() != null
            || (topic.keyEncoding() == null && topic.keySchema() == null),
        topic.keySchema() == null ? "key_encoding" : "key_schema",
        "the topic has neither keys nor a key_field");
  }

  private void distribution(String setting, KeySpec spec) {
    String name = setting.replaceFirst("\\..*", "");
    require(
        spec.zipf() == null || spec.hot() == null, setting, name + " take zipf or hot, not both");
    require(
        spec.count() != null || spec.range() != null,
        setting,
        name + " needs \"count\" or \"range\"");
    require(
        topic.mirror() == null || (spec.zipf() == null && spec.hot() == null),
        setting,
        "a mirrored topic has the skew of its source; leave zipf and hot out");
  }

  private void fields() {
    boolean real = topic.samples() != null || topic.mirror() != null;
    require(
        real || topic.fields().isEmpty(),
        "fields",
        "fields are for samples and mirrored topics; a template has {{key}}, {{id}} and {{time}}");
    require(
        real || topic.references().isEmpty(),
        "references",
        "references are for samples and mirrored topics; a template has {{number 1..500}}");
    require(
        topic.id() == null || real || topic.hasOwnValues(),
        "id",
        "id names a field, so the topic needs a template, a schema or samples");
    topic
        .fields()
        .forEach((field, kind) -> {
          require(
              kind != FieldKind.ID || topic.id() != null, "fields." + field, "the topic has no id");
          require(
              kind != FieldKind.KEY || topic.mirror() != null || hasGeneratedKey(),
              "fields." + field,
              "the topic has no keys");
          require(
              !topic.references().containsKey(field) && !field.equals(topic.id()),
              "fields." + field,
              field + " is already the id or a reference");
        });
    require(
        topic.id() == null || !topic.references().containsKey(topic.id()),
        "id",
        "the id cannot also be a reference");
  }

  private boolean hasGeneratedKey() {
    return topic.keys() != null
        || (topic.keyField() != null && topic.keyField().equals(topic.id()));
  }

  private void templates() {
    topic
        .headers()
        .forEach((name, text) -> {
          require(
              !name.equals(Stamp.KEY),
              "headers." + name,
              "the header " + Stamp.KEY + " is lagdrill's own");
          usedFields("headers." + name, new Template(text.text(), text.parts()));
        });
    if (topic.template() != null) {
      usedFields("template", topic.template());
    }
  }

  private void usedFields(String setting, Template template) {
    require(
        !template.has(Template.Field.KEY) || (hasGeneratedKey() && topic.mirror() == null),
        setting,
        topic.mirror() == null
            ? "{{key}} needs the topic to have keys, such as keys: {count: 10k}"
            : "a mirrored topic's headers cannot use {{key}}");
    require(
        !template.has(Template.Field.ID) || topic.id() != null,
        setting,
        "{{id}} needs the topic to name its id field, as in id: order_id");
  }
}
