/** DynamoDB and its streams: dynalite, with the limits and settings that it lacks. */
@NullMarked
package dev.dynaferry.sandbox.gateway.dynamodb;

import org.jspecify.annotations.NullMarked;
