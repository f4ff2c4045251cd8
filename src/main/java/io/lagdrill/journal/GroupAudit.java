package io.lagdrill.journal;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.unit.HumanFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the audit found for one group. All counts are of messages, and a count is null if the
 * group's sink gives no way to check it.
 *
 * @param unconfirmed sends that may or may not have reached Kafka
 * @param stored distinct messages in the table; for an external group, the rows that were added
 * @param pending messages that are still in Kafka, past the group's checkpoint
 * @param lost acknowledged messages that are neither stored nor pending
 * @param duplicated rows beyond the first for a message
 * @param reordered messages written before one that was sent ahead of them
 * @param corrupt rows that do not match their checksum, or that no producer sent
 * @param redelivered messages that reached a consumer again and were stored only once
 * @param rejected messages that the database refused for their content, and that were set aside
 * @param unchanged messages whose statement ran and changed no row
 * @param rejection the database's most common reason for refusing a message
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
    @Nullable Long rejected,
    @Nullable Long unchanged,
    @Nullable String rejection) {

  /**
   * Returns this audit with only what a row count can prove. Losses and duplicates can cancel out,
   * so a zero for either becomes unknown.
   */
  public GroupAudit limitedToRowCount() {
    return new GroupAudit(
        acknowledged,
        unconfirmed,
        stored,
        pending,
        lost != null && lost > 0 ? lost : null,
        duplicated != null && duplicated > 0 ? duplicated : null,
        reordered,
        corrupt,
        redelivered,
        rejected,
        unchanged,
        rejection);
  }

  public GroupAudit redacted(UnaryOperator<String> redact) {
    return new GroupAudit(
        acknowledged,
        unconfirmed,
        stored,
        pending,
        lost,
        duplicated,
        reordered,
        corrupt,
        redelivered,
        rejected,
        unchanged,
        rejection == null ? null : redact.apply(rejection));
  }

  /** Returns the number of messages that the sink has processed, whatever their outcome. */
  public long handled() {
    return requireNonNullElse(stored, 0L)
        + requireNonNullElse(rejected, 0L)
        + requireNonNullElse(unchanged, 0L);
  }

  /** Returns a phrase for each problem, such as "7 lost". A clean audit has none. */
  public List<String> findings() {
    List<String> findings = new ArrayList<>();
    BiConsumer<@Nullable Long, String> add =
        (count, what) -> {
          if (count != null && count > 0) {
            findings.add(HumanFormat.exact(count) + " " + what);
          }
        };
    add.accept(lost, "lost");
    add.accept(duplicated, "duplicated");
    add.accept(reordered, "reordered");
    add.accept(corrupt, "corrupt");
    return findings;
  }
}
