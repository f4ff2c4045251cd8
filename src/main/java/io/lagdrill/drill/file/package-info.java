/** Reads, checks and records drill files. It loads no Kafka, Jackson or JDBC class. */
@NullMarked
package io.lagdrill.drill.file;

import org.jspecify.annotations.NullMarked;
