package io.lagdrill.journal;

import io.lagdrill.engine.State;
import io.lagdrill.protocol.Event;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One line of {@code journal.jsonl}: an object with exactly one of these keys. */
record Entry(
    @Nullable Header header,
    @Nullable Map<String, String> topics,
    @Nullable Location location,
    @Nullable Map<String, Long> rowsBefore,
    @Nullable Rig rig,
    @Nullable Event event,
    @Nullable State state,
    @Nullable FaultRecord fault,
    @Nullable Map<String, Boolean> paused,
    @Nullable AuditRecord audit,
    @Nullable Boolean cleaned) {}
