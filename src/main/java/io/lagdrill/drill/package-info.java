/** The drill file as records. */
@NullMarked
package io.lagdrill.drill;

import org.jspecify.annotations.NullMarked;
