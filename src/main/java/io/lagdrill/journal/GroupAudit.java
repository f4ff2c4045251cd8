package io.lagdrill.journal;

import io.lagdrill.unit.Human;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What the audit found for one group, in messages. What its sink cannot check is null.
 *
 * @param unconfirmed sends that may or may not have landed
 * @param stored distinct messages in the table
 * @param pending still in Kafka, past the group's checkpoint
 * @param lost acknowledged, and neither stored nor pending
 * @param duplicated rows beyond the first of a message
 * @param reordered messages written before one that was sent ahead of them
 * @param corrupt rows that do not match their checksum, or that nobody sent
 * @param redelivered reached a consumer again and were stored once
 * @param rejected refused by the database for their content, and set aside
 */
public record GroupAudit(
    long acknowledged,
    long unconfirmed,
    @Nullable Long stored,
    @Nullable Long pending,
    @Nullable Long lost,
    @Nullable Long duplicated,
    @Nullable Long reordered,
    @Nullable Long corrupt,
    @Nullable Long redelivered,
    @Nullable Long rejected) {

  /** What is wrong, such as "7 lost"; empty when it is clean. */
  public List<String> findings() {
    List<String> findings = new ArrayList<>();
    BiConsumer<@Nullable Long, String> add =
        (count, what) -> {
          if (count != null && count > 0) {
            findings.add(Human.exact(count) + " " + what);
          }
        };
    add.accept(lost, "lost");
    add.accept(duplicated, "duplicated");
    add.accept(reordered, "reordered");
    add.accept(corrupt, "corrupt");
    return findings;
  }
}
