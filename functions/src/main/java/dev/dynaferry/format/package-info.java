/** The schema of a snapshot, and the formats of its data files. */
@NullMarked
package dev.dynaferry.format;

import org.jspecify.annotations.NullMarked;
