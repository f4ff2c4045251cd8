/**
 * This package holds the values that the engine exchanges with the code that does the work. Orders
 * go out; tallies and ledgers come back; and each tick's measurements reach the engine as a sample.
 */
@NullMarked
package io.lagdrill.engine.protocol;

import org.jspecify.annotations.NullMarked;
