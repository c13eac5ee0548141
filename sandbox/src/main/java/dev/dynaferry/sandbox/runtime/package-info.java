/** Runs the packaged functions in processes of their own, under AWS's runtime interface client. */
@NullMarked
package dev.dynaferry.sandbox.runtime;

import org.jspecify.annotations.NullMarked;
