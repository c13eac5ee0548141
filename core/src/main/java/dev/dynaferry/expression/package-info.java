/** The language of {@code where} and {@code set}: DynamoDB's PartiQL, with exact numbers. */
@NullMarked
package dev.dynaferry.expression;

import org.jspecify.annotations.NullMarked;
