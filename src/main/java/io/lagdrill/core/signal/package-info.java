/** What can be measured. */
@NullMarked
package io.lagdrill.core.signal;

import org.jspecify.annotations.NullMarked;
