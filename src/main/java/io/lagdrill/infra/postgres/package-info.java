/**
 * Connects to Postgres. All SQL, the layout of the sinks' rows and the driver are in this package.
 */
@NullMarked
package io.lagdrill.infra.postgres;

import org.jspecify.annotations.NullMarked;
