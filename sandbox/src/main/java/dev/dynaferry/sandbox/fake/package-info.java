/** The engine's seams in memory: as strict as AWS, deterministic, and never at fault. */
@NullMarked
package dev.dynaferry.sandbox.fake;

import org.jspecify.annotations.NullMarked;
