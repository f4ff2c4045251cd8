/** What can be measured. */
@NullMarked
package io.lagdrill.signal;

import org.jspecify.annotations.NullMarked;
