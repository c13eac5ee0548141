/** What a load can read. A new source adds a class here. */
@NullMarked
package dev.dynaferry.job.load.input;

import org.jspecify.annotations.NullMarked;
