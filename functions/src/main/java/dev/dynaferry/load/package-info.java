/** Loads: files or a table are validated and staged, compared with the target, and then written. */
@NullMarked
package dev.dynaferry.load;

import org.jspecify.annotations.NullMarked;
