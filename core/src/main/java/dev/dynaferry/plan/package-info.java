/** The rules that make a plan's lines from records and stored items, and what those add up to. */
@NullMarked
package dev.dynaferry.plan;

import org.jspecify.annotations.NullMarked;
