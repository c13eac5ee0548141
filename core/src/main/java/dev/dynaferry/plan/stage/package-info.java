/** The stages that read, check, match and plan a load's records, before it changes anything. */
@NullMarked
package dev.dynaferry.plan.stage;

import org.jspecify.annotations.NullMarked;
