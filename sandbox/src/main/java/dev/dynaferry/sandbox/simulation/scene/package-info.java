/**
 * What a script works with: made-up records, the people and applications around a run, and the
 * checkers that watch them.
 */
@NullMarked
package dev.dynaferry.sandbox.simulation.scene;

import org.jspecify.annotations.NullMarked;
