/** What the engine and the workers say to each other, and what identifies a message. */
@NullMarked
package io.lagdrill.protocol;

import org.jspecify.annotations.NullMarked;
