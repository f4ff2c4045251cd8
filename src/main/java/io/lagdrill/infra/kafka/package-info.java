/** Connects to Kafka. The settings of every Kafka client and topic are chosen in this package. */
@NullMarked
package io.lagdrill.infra.kafka;

import org.jspecify.annotations.NullMarked;
