/** Where runs happen: in this process with a work folder, or in a deployed stack. */
@NullMarked
package dev.dynaferry.cli.workplace;

import org.jspecify.annotations.NullMarked;
