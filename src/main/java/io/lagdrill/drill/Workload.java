package io.lagdrill.drill;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.unit.Rate;
import io.lagdrill.core.unit.Share;
import io.lagdrill.drill.Setting.Content;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** The {@code workload} section, which describes the topics and the traffic produced to them. */
public record Workload(
    @Setting("Normal traffic; phase rates are relative to it. Mirrored topics come on top.")
        Rate rate,
    @Setting(
            defaultValue = "1KB",
            value = "One size, or a map of sizes to their shares by message count.")
        SizeMix sizes,
    @Setting(
            min = "1",
            max = "100",
            defaultValue = "3",
            value = "How well the values compress, as N to 1.")
        double compressibility,
    @Setting(min = "1", max = "256", defaultValue = "2", value = "Producers.") int producers,
    @Setting(content = Content.CLIENT_SETTINGS, value = "Settings passed to each producer.")
        Map<String, String> producer,
    @Setting("Makes the producers send in transactions.") @Nullable TransactionSpec transactions,
    @Setting("The topics, by name.") Map<String, Topic> topics,
    @Setting(defaultValue = "1", value = "Seeds the generated values and keys.") long seed) {

  /** Returns the names in the file's order, which numbers the topics in the ledger and the sink. */
  public List<String> topicNames() {
    return List.copyOf(topics.keySet());
  }

  public Topic topic(String name) {
    return requireNonNull(topics.get(name), name);
  }

  public SizeMix sizesOf(String topic) {
    SizeMix mix = Objects.requireNonNullElse(topic(topic).sizes(), sizes);
    Template template = topic(topic).template();
    return template == null || topic(topic).hasMeasuredSizes() ? mix : template.sizes(mix);
  }

  /** Returns the maximum size of a topic's key, headers and value together. */
  public int largestBytes(String topic) {
    return sizesOf(topic).largestBytes() + topic(topic).maxKeyAndHeaderBytes();
  }

  /** Returns the names of the topics that have a {@code mirror}. */
  public List<String> mirroredTopics() {
    return topics.keySet().stream().filter(name -> topic(name).mirror() != null).toList();
  }

  /** Returns one topic's part of normal traffic, in messages a second. */
  public double normalPerSecond(String topic) {
    return normalPerSecond() * shares().getOrDefault(topic, 0.0);
  }

  /** Returns the number of messages written for each committed one, aborted messages included. */
  public double writtenPerCommitted() {
    return transactions == null ? 1 : 1 + transactions.abortsPerCommit();
  }

  /** Returns the same without its mirrored topics. */
  public Workload withoutMirrors() {
    Map<String, Topic> generated = new LinkedHashMap<>(topics);
    generated.keySet().removeAll(mirroredTopics());
    return new Workload(
        rate, sizes, compressibility, producers, producer, transactions, generated, seed);
  }

  /**
   * Returns each topic's share of messages. Topics without one divide what the others leave. Until
   * its source has been measured, a mirrored topic is taken to have an equal share.
   */
  public Map<String, Double> shares() {
    if (topics.values().stream()
        .anyMatch(topic -> topic.mirror() != null && topic.share() == null)) {
      Map<String, Double> generated = withoutMirrors().shares();
      Map<String, Double> shares = new LinkedHashMap<>();
      topics
          .keySet()
          .forEach(name ->
              shares.put(
                  name,
                  (generated.containsKey(name) ? generated.get(name) * generated.size() : 1)
                      / topics.size()));
      return shares;
    }
    Map<String, Share> given = new HashMap<>();
    topics.forEach((name, topic) -> {
      if (topic.share() != null) {
        given.put(name, topic.share());
      }
    });
    return completeShares(given, name -> 1);
  }

  /**
   * Returns the mix under a phase's {@code shares}. Topics that it does not name keep their
   * proportions.
   */
  public Map<String, Double> shares(Map<String, Share> shifted) {
    Map<String, Double> normal = shares();
    return completeShares(shifted, name -> normal.getOrDefault(name, 0.0));
  }

  private Map<String, Double> completeShares(
      Map<String, Share> given, ToDoubleFunction<String> weight) {
    double remaining = Math.max(0, 1 - given.values().stream().mapToDouble(Share::value).sum());
    double weights =
        topics.keySet().stream().filter(name -> !given.containsKey(name)).mapToDouble(weight).sum();
    Map<String, Double> shares = new LinkedHashMap<>();
    for (String name : topics.keySet()) {
      Share share = given.get(name);
      double rest = weights == 0 ? 0 : remaining * weight.applyAsDouble(name) / weights;
      shares.put(name, share == null ? rest : share.value());
    }
    return shares;
  }

  public double meanBytes(Map<String, Double> shares) {
    return shares.entrySet().stream()
        .mapToDouble(share -> share.getValue() * sizesOf(share.getKey()).meanBytes())
        .sum();
  }

  public int largestBytes() {
    return topics.keySet().stream().mapToInt(this::largestBytes).max().orElse(0);
  }

  /** Returns normal traffic in messages a second. */
  public double normalPerSecond() {
    return rate.perSecond(0, meanBytes(shares()));
  }

  /** Converts a rate of the drill file to messages a second, given each topic's share. */
  public double perSecond(Rate any, Map<String, Double> shares) {
    return any.perSecond(normalPerSecond(), meanBytes(shares));
  }
}
