/** The commands that run from a source checkout, with no AWS account. */
@NullMarked
package dev.dynaferry.sandbox;

import org.jspecify.annotations.NullMarked;
