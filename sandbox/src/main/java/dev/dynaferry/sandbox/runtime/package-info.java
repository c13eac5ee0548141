/** Runs handlers with AWS's own runtime code: packaged under its client, or in this JVM. */
@NullMarked
package dev.dynaferry.sandbox.runtime;

import org.jspecify.annotations.NullMarked;
