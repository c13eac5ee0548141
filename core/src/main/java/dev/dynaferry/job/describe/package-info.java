/** {@code describe}: what a table holds, from a sample or from one scan, in bounded memory. */
@NullMarked
package dev.dynaferry.job.describe;

import org.jspecify.annotations.NullMarked;
