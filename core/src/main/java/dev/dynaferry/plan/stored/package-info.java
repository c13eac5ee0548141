/** A plan's files, how far they have been applied, and how an undo reads them. */
@NullMarked
package dev.dynaferry.plan.stored;

import org.jspecify.annotations.NullMarked;
