/** The way in to AWS: finds the caller, and opens tables, stores, queues and other clients. */
@NullMarked
package dev.dynaferry.aws;

import org.jspecify.annotations.NullMarked;
