package io.lagdrill.drill.mask;

import io.lagdrill.drill.KeySpec;
import io.lagdrill.drill.Secret;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.Workload;
import io.lagdrill.drill.message.FieldLeaves;
import io.lagdrill.drill.message.FieldRules;
import io.lagdrill.drill.message.IdShape;
import io.lagdrill.drill.message.IdSpace;
import io.lagdrill.drill.message.Message;
import io.lagdrill.drill.message.MessageGenerators;
import io.lagdrill.drill.message.MessageWriter;
import io.lagdrill.drill.message.TopicFormats;
import io.lagdrill.drill.message.TopicIdentity;
import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.FieldPaths;
import io.lagdrill.drill.value.MessageState;
import io.lagdrill.drill.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a live message into masked copies. It keeps nothing from one message to the next, so its
 * memory is bounded. One thread may use an instance.
 *
 * <p>The first copy has the masked ids of its original, so that it still matches the other messages
 * that refer to them. Each further copy has fresh ids, and other replacements for the fields that
 * vary, or the copies would compress far better than real traffic does.
 */
public final class MirrorCopier {
  private final FieldNames names;
  private final FieldLeaves leaves;
  private final @Nullable String keptKeyField;
  private final List<String> keyPaths;
  private final ShapeCipher cipher;
  private final TopicFormats formats;
  private final TopicIdentity identity;
  private final UnaryOperator<Value.Members> withHeaders;
  private final Set<String> times = new HashSet<>();
  private final Set<String> varied = new HashSet<>();
  private final Map<String, UnaryOperator<Value>> firstCopy = new HashMap<>();
  private final Map<String, UnaryOperator<Value>> laterCopies = new HashMap<>();
  private final MessageState state = new MessageState(new SplittableRandom());

  /** What was learned of a source from its latest messages. */
  public record Source(FieldNames names, FieldSurvey survey, FieldLeaves leaves) {
    /** Surveys messages. The fields at the paths of {@code keep} are not to be masked. */
    public static Source of(List<DecodedMessage> messages, Set<String> keep) {
      FieldNames names = new FieldNames(messages, keep);
      return new Source(
          names,
          new FieldSurvey(messages, names),
          FieldLeaves.ofMessages(messages).retaining(names.shownPaths()));
    }
  }

  /**
   * Creates a copier, or throws a {@link TopicException} if the topic names a field that its source
   * lacks.
   */
  public MirrorCopier(
      String name,
      Workload workload,
      Source source,
      TopicFormats formats,
      IdSpace ids,
      Secret secret) {
    this.formats = formats;
    names = source.names;
    leaves = source.leaves;
    cipher = new ShapeCipher(secret);
    Topic topic = workload.topic(name);
    FieldSurvey survey = source.survey;
    String id = topic.id() != null ? topic.id() : survey.id().orElse(null);
    identity =
        new TopicIdentity(
            name, null, id == null ? null : IdShape.like(examples("id", id)), false, ids);
    withHeaders = new MessageGenerators(workload, 0, _ -> formats, ids).headersOf(name, identity);

    times.addAll(survey.paths(FieldSurvey.Kind.TIME));
    Stream.of(FieldSurvey.Kind.OTHER, FieldSurvey.Kind.UNIQUE)
        .flatMap(kind -> survey.paths(kind).stream())
        .filter(survey::isVaried)
        .forEach(varied::add);
    survey
        .paths(FieldSurvey.Kind.UNIQUE)
        .forEach(path ->
            laterCopies.put(
                path, FieldRules.putting(identity.fresh(path, examples("fields", path)))));
    keyPaths = new ArrayList<>(survey.paths(FieldSurvey.Kind.KEY));
    keptKeyField = keyPaths.stream().filter(names::keepsValue).findFirst().orElse(null);
    source.leaves.paths().stream()
        .filter(path -> path.startsWith(FieldPaths.KEY))
        .forEach(keyPaths::add);
    if (id != null) {
      List<String> idPaths =
          survey.hasUniqueKeys() && keyPaths.contains(id)
              ? keyPaths
              : Stream.concat(
                      Stream.of(id),
                      survey.paths(FieldSurvey.Kind.UNIQUE).stream()
                          .filter(path -> survey.repeats(path, id)))
                  .toList();
      idPaths.forEach(path ->
          (topic.id() != null ? firstCopy : laterCopies)
              .put(path, FieldRules.putting(identity.id())));
    }
    addOwnRules(topic);
    laterCopies.putAll(firstCopy);
    times.removeIf(names::keepsValue);
  }

  /**
   * Returns a field's values, masked. A generated id or reference takes its prefix and its suffix
   * from them.
   */
  private List<Value> examples(String setting, String path) {
    return leaves.identifiers(setting, path).stream()
        .map(leaf -> names.keepsValue(path) ? leaf : cipher.mask(leaf, 0))
        .toList();
  }

  /**
   * Adds what the drill file says, which holds for every copy. A key and the fields that equal it
   * are mapped alike.
   */
  private void addOwnRules(Topic topic) {
    topic
        .fields()
        .forEach((path, kind) -> {
          leaves.named("fields", path);
          switch (kind) {
            case ID -> firstCopy.put(path, FieldRules.putting(identity.id()));
            case FRESH ->
                firstCopy.put(
                    path, FieldRules.putting(identity.fresh(path, examples("fields", path))));
            case KEY -> keyPaths.add(path);
            case TIME -> times.add(path);
          }
        });
    if (topic.keys() != null && !keyPaths.isEmpty()) {
      mapIntoRange(keyPaths, topic.keys(), examples("keys", keyPaths.getFirst()));
    }
    topic
        .references()
        .forEach((path, spec) ->
            mapIntoRange(
                keyPaths.contains(path) ? keyPaths : List.of(path),
                spec,
                examples("references", path)));
  }

  private void mapIntoRange(List<String> paths, KeySpec spec, List<Value> examples) {
    LongFunction<Value> byHash = TopicIdentity.referenceByHash(spec, examples);
    paths.forEach(path ->
        firstCopy.put(
            path,
            leaf ->
                FieldRules.putting(byHash.apply(cipher.hash(String.valueOf(leaf.asText()))))
                    .apply(leaf)));
    paths.forEach(varied::remove);
  }

  /**
   * Returns one copy of a message.
   *
   * @param copy counts the message's copies from 0
   * @throws FormatException if the copy does not fit the topic's schema
   */
  public Message copy(DecodedMessage original, int copy, long dueMillis) {
    // A key that equals a kept field gives nothing more away, and it must stay equal to the field.
    List<String> kept =
        keptKeyField == null
            ? List.of()
            : FieldLeaves.ofMessages(List.of(original)).at(keptKeyField).stream()
                .map(leaf -> String.valueOf(leaf.asText()))
                .toList();
    DecodedMessage masked =
        new MessageMasker(
                names,
                (path, leaf) ->
                    keyPaths.contains(path) && kept.contains(leaf.asText())
                        ? leaf
                        : cipher.mask(leaf, varied.contains(path) ? copy : 0),
                times)
            .mask(original);
    DecodedMessage ruled = new FieldRules(copy == 0 ? firstCopy : laterCopies, times).apply(masked);
    state.dueMillis = dueMillis;
    state.sequence++;
    identity.begin(state, state.random);
    return new MessageWriter(
            ruled.key(),
            formats.key(),
            ruled.compileValue(formats.value()),
            withHeaders.apply(ruled.headers()))
        .write(state);
  }
}
