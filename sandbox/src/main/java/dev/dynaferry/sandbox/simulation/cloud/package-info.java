/** The simulated account: virtual time, faults, and the services and functions that suffer them. */
@NullMarked
package dev.dynaferry.sandbox.simulation.cloud;

import org.jspecify.annotations.NullMarked;
