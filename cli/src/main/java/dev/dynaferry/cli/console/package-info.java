/** What the command line shows and asks: reports, progress and questions. */
@NullMarked
package dev.dynaferry.cli.console;

import org.jspecify.annotations.NullMarked;
