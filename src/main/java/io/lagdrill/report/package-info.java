/** Writes the reports of a run, a comparison or a forecast, for people and for pipelines. */
@NullMarked
package io.lagdrill.report;

import org.jspecify.annotations.NullMarked;
