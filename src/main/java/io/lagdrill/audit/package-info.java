/** Holds what the brokers acknowledged against the rows that are in Postgres. */
@NullMarked
package io.lagdrill.audit;

import org.jspecify.annotations.NullMarked;
