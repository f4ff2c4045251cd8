/**
 * Models a drill file as immutable records, whose {@link io.lagdrill.drill.Setting} annotations
 * declare its keys. It also names a run's objects, and detects and redacts secrets.
 */
@NullMarked
package io.lagdrill.drill;

import org.jspecify.annotations.NullMarked;
