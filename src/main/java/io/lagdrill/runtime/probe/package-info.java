/**
 * Measures the servers during a drill. {@code LagProbe} reads consumer lag. Every other server
 * signal comes from a {@code SignalSource}, which {@code SourceDiscovery} finds and {@code
 * SourcePoller} polls.
 */
@NullMarked
package io.lagdrill.runtime.probe;

import org.jspecify.annotations.NullMarked;
