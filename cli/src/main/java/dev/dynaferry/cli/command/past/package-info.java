/** The {@code history} command, and the options with which others name a time in the past. */
@NullMarked
package dev.dynaferry.cli.command.past;

import org.jspecify.annotations.NullMarked;
