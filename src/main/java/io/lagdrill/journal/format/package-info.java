/**
 * Defines the JSON in a run directory. The {@code Stored} records are the format itself: their
 * components are its keys, and they use no type of another package, so renaming something elsewhere
 * cannot break a stored run. The mappers convert between them and the records of the engine and the
 * drill.
 *
 * <p>A key that an older run lacks reads as zero or null. A key that only older runs have is named
 * in {@code JsonIgnoreProperties}, and any other unknown key counts as damage. A mapper throws an
 * unchecked exception for a record that it cannot convert.
 */
@NullMarked
package io.lagdrill.journal.format;

import org.jspecify.annotations.NullMarked;
