package io.lagdrill.journal;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.unit.HumanFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the audit found for one group, in messages. What its sink cannot check is null.
 *
 * @param unconfirmed sends that may or may not have landed
 * @param stored distinct messages in the table; for an external group, the rows that were added
 * @param pending still in Kafka, past the group's checkpoint
 * @param lost acknowledged, and neither stored nor pending
 * @param duplicated rows beyond the first of a message
 * @param reordered messages written before one that was sent ahead of them
 * @param corrupt rows that do not match their checksum, or that nobody sent
 * @param redelivered reached a consumer again and were stored once
 * @param rejected refused by the database for their content, and set aside
 * @param unchanged whose statement ran and changed no row
 * @param rejection the most common reason for which the database refused them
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

  /** A count of rows shows a net loss or a net excess, but never that there was none of either. */
  public GroupAudit ofCountAlone() {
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

  /** The messages that the sink has dealt with, whatever became of them. */
  public long handled() {
    return requireNonNullElse(stored, 0L)
        + requireNonNullElse(rejected, 0L)
        + requireNonNullElse(unchanged, 0L);
  }

  /** What is wrong, such as "7 lost"; empty when it is clean. */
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
