/** Reads what a table was, and how it changed, from its stream or from DynamoDB's own exports. */
@NullMarked
package dev.dynaferry.source.past;

import org.jspecify.annotations.NullMarked;
