/**
 * What messages carry: generated values, templates, samples and keys, all repeatable from a seed.
 */
@NullMarked
package io.lagdrill.drill.message;

import org.jspecify.annotations.NullMarked;
