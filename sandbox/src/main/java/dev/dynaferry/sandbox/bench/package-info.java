/** The benchmark: real processes beside a boto3 script, cold starts, and the scale table. */
@NullMarked
package dev.dynaferry.sandbox.bench;

import org.jspecify.annotations.NullMarked;
