/**
 * Samples real topics and writes a drill with a similar workload, which reveals none of their data.
 */
@NullMarked
package io.lagdrill.workflow.sample;

import org.jspecify.annotations.NullMarked;
