/** Writes the JSON that pipelines read. */
@NullMarked
package io.lagdrill.report.json;

import org.jspecify.annotations.NullMarked;
