/** Writes the Kubernetes manifests that run a drill. */
@NullMarked
package io.lagdrill.workflow.kubernetes;

import org.jspecify.annotations.NullMarked;
