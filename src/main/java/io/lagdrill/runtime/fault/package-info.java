/**
 * Injects a drill's faults and undoes them, even after a crash. Each kind of fault has one {@code
 * FaultAction} class. This package also runs the commands that pause and resume external groups.
 */
@NullMarked
package io.lagdrill.runtime.fault;

import org.jspecify.annotations.NullMarked;
