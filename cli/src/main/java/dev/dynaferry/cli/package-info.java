/** The command line's entry, and its commands. */
@NullMarked
package dev.dynaferry.cli;

import org.jspecify.annotations.NullMarked;
