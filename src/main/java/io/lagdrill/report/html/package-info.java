/** Builds report pages from blocks, and renders them as HTML or Markdown. */
@NullMarked
package io.lagdrill.report.html;

import org.jspecify.annotations.NullMarked;
