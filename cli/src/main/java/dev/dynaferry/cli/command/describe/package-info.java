/** {@code describe}: its report for people, and the commands that it suggests. */
@NullMarked
package dev.dynaferry.cli.command.describe;

import org.jspecify.annotations.NullMarked;
