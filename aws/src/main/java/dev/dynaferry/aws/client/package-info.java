/** What all services share: signed JSON calls, endpoints, roles, retries and errors. */
@NullMarked
package dev.dynaferry.aws.client;

import org.jspecify.annotations.NullMarked;
