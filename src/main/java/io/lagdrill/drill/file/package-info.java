/**
 * Reads, validates and records drill files. It loads no Kafka or JDBC class, and loads Jackson only
 * for a drill with a template.
 */
@NullMarked
package io.lagdrill.drill.file;

import org.jspecify.annotations.NullMarked;
