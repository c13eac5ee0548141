/** HTTP connections, direct or through a proxy. */
@NullMarked
package dev.dynaferry.aws.http;

import org.jspecify.annotations.NullMarked;
