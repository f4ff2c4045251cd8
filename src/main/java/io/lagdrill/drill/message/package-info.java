/** Generates the keys, values and headers of messages. The same seed always gives the same ones. */
@NullMarked
package io.lagdrill.drill.message;

import org.jspecify.annotations.NullMarked;
