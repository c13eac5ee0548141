/** The table, store and queue on AWS, and the clients for every other service. */
@NullMarked
package dev.dynaferry.aws;

import org.jspecify.annotations.NullMarked;
