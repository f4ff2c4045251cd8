package io.lagdrill.drill;

import io.lagdrill.unit.Share;
import java.time.Duration;

/** The {@code breaker} section. */
public record BreakerSpec(
    @Setting(least = "250ms", or = "500ms", value = "The longest wait for a connection.")
        Duration connectionWait,
    @Setting(or = "200ms", value = "The pause after a failed write.") Duration backoff,
    @Setting(
            least = "1%",
            most = "100%",
            or = "50%",
            value = "The share of failed or slow writes that opens it.")
        Share failureRate,
    @Setting(least = "1ms", or = "5s", value = "A write that takes longer counts as slow.")
        Duration slowCall,
    @Setting(least = "1ms", or = "5s", value = "How long it stays open before it tries again.")
        Duration openFor) {}
