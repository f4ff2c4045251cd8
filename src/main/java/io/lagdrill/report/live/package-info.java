/** Shows a run while it is in progress: on the terminal, as a live report, and at /metrics. */
@NullMarked
package io.lagdrill.report.live;

import org.jspecify.annotations.NullMarked;
