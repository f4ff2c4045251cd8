package io.lagdrill.journal;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.lagdrill.journal.format.StoredEvent;
import io.lagdrill.journal.format.StoredHeader;
import io.lagdrill.journal.format.StoredState;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One line of {@code journal.jsonl}, which is an object with exactly one of these keys. The
 * components of the records that it refers to are keys of the stored format too.
 */
record JournalEntry(
    @Nullable StoredHeader header,
    @Nullable Map<String, String> topics,
    @Nullable Map<String, Integer> subjects,
    @Nullable RunLocation location,
    @Nullable Map<String, Long> rowsBefore,
    @JsonProperty("rig") @Nullable EnvironmentInfo environment,
    @Nullable StoredEvent event,
    @Nullable StoredState state,
    @Nullable FaultRecord fault,
    @Nullable Map<String, Boolean> paused,
    @Nullable Integer cold,
    @Nullable List<LockWait> locks,
    @Nullable AuditRecord audit,
    @Nullable Boolean cleaned) {}
