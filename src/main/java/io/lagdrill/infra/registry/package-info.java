/** Talks to a schema registry by Confluent's REST API. */
@NullMarked
package io.lagdrill.infra.registry;

import org.jspecify.annotations.NullMarked;
