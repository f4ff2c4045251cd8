/**
 * Estimates what a drill needs and checks that against the servers before the drill starts. It
 * changes nothing on them.
 */
@NullMarked
package io.lagdrill.plan;

import org.jspecify.annotations.NullMarked;
