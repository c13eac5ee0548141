/** A load's first look at its table and its input. */
@NullMarked
package dev.dynaferry.plan.survey;

import org.jspecify.annotations.NullMarked;
