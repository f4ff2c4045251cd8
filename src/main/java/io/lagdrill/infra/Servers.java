package io.lagdrill.infra;

import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.postgres.PostgresAccess;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The servers that a drill runs against.
 *
 * @param postgres the database, or null if no group writes to one
 * @param sandboxDir the sandbox's data directory, or null if neither server is the sandbox's
 */
public record Servers(
    KafkaAccess kafka, @Nullable PostgresAccess postgres, @Nullable Path sandboxDir) {}
