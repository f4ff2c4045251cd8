/** Learns what kind each field of real messages is, and replaces the values. */
@NullMarked
package io.lagdrill.drill.mask;

import org.jspecify.annotations.NullMarked;
