/** Tables and their streams, on DynamoDB. */
@NullMarked
package dev.dynaferry.aws.table;

import org.jspecify.annotations.NullMarked;
