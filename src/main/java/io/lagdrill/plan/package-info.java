/** Works out what a drill needs and holds that against the servers. It changes nothing on them. */
@NullMarked
package io.lagdrill.plan;

import org.jspecify.annotations.NullMarked;
