/** What a deployed stack has stored and queued, judged for the commands that tell of it. */
@NullMarked
package dev.dynaferry.cli.health;

import org.jspecify.annotations.NullMarked;
