/** A run as it goes: the terminal view, the live page and /metrics. */
@NullMarked
package io.lagdrill.report.live;

import org.jspecify.annotations.NullMarked;
