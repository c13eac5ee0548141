/**
 * A seeded, deterministic simulation: the deployed handlers run on fakes, under faults, while
 * checkers with a model of their own watch every side effect.
 */
@NullMarked
package dev.dynaferry.sandbox.simulation;

import org.jspecify.annotations.NullMarked;
