/** The message queue, on SQS. */
@NullMarked
package dev.dynaferry.aws.queue;

import org.jspecify.annotations.NullMarked;
