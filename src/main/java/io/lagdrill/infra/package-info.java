/**
 * Gives access to the servers that a drill runs against. The subpackages hold all code that is
 * specific to them.
 */
@NullMarked
package io.lagdrill.infra;

import org.jspecify.annotations.NullMarked;
