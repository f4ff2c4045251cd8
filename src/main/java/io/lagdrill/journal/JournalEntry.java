package io.lagdrill.journal;

import io.lagdrill.engine.EngineState;
import io.lagdrill.engine.protocol.TimelineEvent;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One line of {@code journal.jsonl}: an object with exactly one of these keys. */
record JournalEntry(
    @Nullable RunHeader header,
    @Nullable Map<String, String> topics,
    @Nullable RunLocation location,
    @Nullable Map<String, Long> rowsBefore,
    @Nullable EnvironmentInfo rig,
    @Nullable TimelineEvent event,
    @Nullable EngineState state,
    @Nullable FaultRecord fault,
    @Nullable Map<String, Boolean> paused,
    @Nullable AuditRecord audit,
    @Nullable Boolean cleaned) {}
