/** Produces the workload on schedule, and records what the brokers acknowledged. */
@NullMarked
package io.lagdrill.runtime.load;

import org.jspecify.annotations.NullMarked;
