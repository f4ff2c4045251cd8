/**
 * Creates and removes a run's topics, groups and schema, and keeps two runs from sharing a cluster.
 */
@NullMarked
package io.lagdrill.workflow.servers;

import org.jspecify.annotations.NullMarked;
