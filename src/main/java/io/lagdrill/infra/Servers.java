package io.lagdrill.infra;

import io.lagdrill.infra.kafka.KafkaAccess;
import io.lagdrill.infra.postgres.PostgresAccess;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The servers that a drill runs against.
 *
 * @param postgres absent when no group writes to a database
 * @param sandboxDir where the sandbox keeps its data, if either server is the sandbox's
 */
public record Servers(
    KafkaAccess kafka, @Nullable PostgresAccess postgres, @Nullable Path sandboxDir) {}
