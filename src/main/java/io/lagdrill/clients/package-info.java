/** Connections to Kafka and Postgres, and the names of what a run creates there. */
@NullMarked
package io.lagdrill.clients;

import org.jspecify.annotations.NullMarked;
