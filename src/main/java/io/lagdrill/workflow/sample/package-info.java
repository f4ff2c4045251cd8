/** Turns real topics into a workload that gives none of their data away. */
@NullMarked
package io.lagdrill.workflow.sample;

import org.jspecify.annotations.NullMarked;
