/** What the engine and the workers say to each other, and what identifies a message. */
@NullMarked
package io.lagdrill.engine.protocol;

import org.jspecify.annotations.NullMarked;
