/** List prices, and what a run would cost at them. */
@NullMarked
package dev.dynaferry.cli.cost;

import org.jspecify.annotations.NullMarked;
