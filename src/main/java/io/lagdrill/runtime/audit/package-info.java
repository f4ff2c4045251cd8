/** Holds what the brokers acknowledged against the rows that are in Postgres. */
@NullMarked
package io.lagdrill.runtime.audit;

import org.jspecify.annotations.NullMarked;
