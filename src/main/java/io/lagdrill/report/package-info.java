/** A run's analysis, written for people and for pipelines. */
@NullMarked
package io.lagdrill.report;

import org.jspecify.annotations.NullMarked;
