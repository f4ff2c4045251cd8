package io.lagdrill.drill;

import io.lagdrill.core.unit.Share;
import java.time.Duration;

/** The {@code breaker} section, which configures the circuit breaker in front of each sink. */
public record BreakerSpec(
    @Setting(min = "250ms", defaultValue = "500ms", value = "The longest wait for a connection.")
        Duration connectionWait,
    @Setting(defaultValue = "200ms", value = "The pause after a failed write.") Duration backoff,
    @Setting(
            min = "1%",
            max = "100%",
            defaultValue = "50%",
            value = "The share of failed or slow writes that opens it.")
        Share failureRate,
    @Setting(min = "1ms", defaultValue = "5s", value = "A write that takes longer counts as slow.")
        Duration slowCall,
    @Setting(
            min = "1ms",
            defaultValue = "5s",
            value = "How long it stays open before it tries again.")
        Duration openFor) {}
