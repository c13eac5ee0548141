/** The jobs that only look at a table: {@code head} and {@code count}. */
@NullMarked
package dev.dynaferry.job.look;

import org.jspecify.annotations.NullMarked;
