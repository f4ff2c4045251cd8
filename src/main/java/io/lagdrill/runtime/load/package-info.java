/**
 * This package produces the workload on an open-loop schedule, and records in a ledger which
 * messages the brokers acknowledged.
 */
@NullMarked
package io.lagdrill.runtime.load;

import org.jspecify.annotations.NullMarked;
