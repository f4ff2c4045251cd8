package io.lagdrill.runtime.source;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.KafkaSpec;
import io.lagdrill.drill.MirrorSpec;
import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.Topic;
import io.lagdrill.drill.file.MirroredWorkload;
import io.lagdrill.drill.mask.MirrorCopier;
import io.lagdrill.drill.mask.ShapeCipher;
import io.lagdrill.drill.message.IdSpace;
import io.lagdrill.drill.message.TopicFields;
import io.lagdrill.drill.message.TopicFormats;
import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.FormatException;
import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.registry.SchemaRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * What the latest messages of a mirrored topic's source tell: its rate, its formats and its fields.
 *
 * @param name the mirrored topic's name in the drill file
 */
public record MirrorSource(
    Drill drill, String name, KafkaAccess kafka, DecodedTail decoded, MirrorCopier.Source learned) {
  /** The rate is the mean of this time, which is short enough to count as live. */
  public static final Duration RATE_WINDOW = Duration.ofMinutes(1);

  /** So many messages are decoded to learn the fields. */
  private static final int SURVEYED_MESSAGES = 5000;

  /** So many tell the weights of the keys. */
  private static final int WEIGHED_MESSAGES = 200_000;

  private static final int TRIAL_COPIES = 500;

  /** The surveyed messages tell only roughly what share some keys make up. */
  private static final double MAX_SHARE_ERROR = 0.3;

  /** Reads enough of the source to learn its fields, or refuses with one line. */
  public static MirrorSource survey(Drill drill, String name) {
    return read(drill, name, SURVEYED_MESSAGES);
  }

  /** Reads enough of the source to choose its keys, too. */
  static MirrorSource weigh(Drill drill, String name) {
    return read(drill, name, WEIGHED_MESSAGES);
  }

  public static KafkaAccess connect(Drill drill) {
    MirrorSpec spec = Objects.requireNonNull(drill.mirror());
    return KafkaAccess.of(KafkaSpec.of(spec.bootstrap(), spec.propertiesFile()), spec.bootstrap());
  }

  private static MirrorSource read(Drill drill, String name, int messages) {
    MirrorSpec spec = Objects.requireNonNull(drill.mirror());
    Topic topic = drill.workload().topic(name);
    String source = Objects.requireNonNull(topic.mirror());
    try {
      KafkaAccess kafka = connect(drill);
      kafka.check();
      DecodedTail decoded =
          DecodedTail.of(
              TopicTail.read(kafka, source, messages, RATE_WINDOW),
              SURVEYED_MESSAGES,
              SchemaRegistry.of(
                      spec.registry() != null ? spec.registry() : drill.kafka().registry())
                  .orElse(null),
              TopicFormats.of(topic).schemas().get("value"));
      if (!decoded.maskable()) {
        throw new UsageException(
            "its messages cannot be masked, because "
                + decoded.commonestFailure()
                + "; Avro and Protobuf need mirror.registry, or the topic's schema");
      }
      return new MirrorSource(
          drill,
          name,
          kafka,
          decoded,
          MirrorCopier.Source.of(decoded.messages(), Set.copyOf(spec.keepFields())));
    } catch (UsageException e) {
      throw new UsageException("cannot mirror " + source + ": " + e.getMessage(), e);
    }
  }

  /** Returns the formats of the copies, without a registry's frame. */
  public TopicFormats formats() {
    return decoded.decoder().formats();
  }

  public TopicFields fields() {
    return TopicFields.of(
            formats().value().type(),
            decoded.messages().stream().map(DecodedMessage::value).toList())
        .retaining(learned.names().shownPaths());
  }

  private double share() {
    return Objects.requireNonNull(drill.mirror()).share().value();
  }

  public KeySelector selectKeys() {
    return new KeySelector(
        decoded.tail().messages().stream().map(ConsumerRecord::key).toList(), share());
  }

  /**
   * Returns the mirror's normal traffic. It makes some copies to measure them, which also checks
   * the topic's settings.
   */
  public MirroredWorkload.Traffic traffic() {
    TopicTail tail = decoded.tail();
    if (tail.perSecond() == 0) {
      throw new UsageException(
          "cannot mirror "
              + tail.topic()
              + ": nothing was written to it in the last "
              + HumanFormat.duration(RATE_WINDOW));
    }
    double reached = selectKeys().share();
    if (Math.abs(reached / share() - 1) > MAX_SHARE_ERROR) {
      throw new UsageException(
          "cannot mirror %s: it has so few keys that whole ones make up %s of it, and not %s; raise mirror.share"
              .formatted(tail.topic(), HumanFormat.share(reached), HumanFormat.share(share())));
    }
    try {
      MirrorCopier copier =
          new MirrorCopier(
              name,
              drill.workload(),
              learned,
              formats().framedAsFor(drill),
              IdSpace.forTrial(),
              ShapeCipher.newSecret());
      List<Integer> sizes = new ArrayList<>();
      FormatException misfit = null;
      int trials = Math.min(TRIAL_COPIES, decoded.messages().size());
      for (int i = 0; i < trials; i++) {
        DecodedMessage message = decoded.messages().get(i * decoded.messages().size() / trials);
        try {
          sizes.add(
              Math.max(1, copier.copy(message, 0, System.currentTimeMillis()).value().length));
        } catch (FormatException e) {
          misfit = e;
        }
      }
      if (sizes.isEmpty()) {
        throw new UsageException(
            "no masked copy fits the topic's schema: " + Objects.requireNonNull(misfit).reason());
      }
      double copied =
          decoded.decodedShare()
              * sizes.size()
              / trials
              * tail.messages().size()
              / tail.records().size();
      return new MirroredWorkload.Traffic(
          tail.perSecond() * copied * share(),
          SizeMix.of(sizes.stream().mapToInt(size -> size).toArray()));
    } catch (UsageException e) {
      throw new UsageException("cannot mirror " + tail.topic() + ": " + e.getMessage(), e);
    }
  }
}
