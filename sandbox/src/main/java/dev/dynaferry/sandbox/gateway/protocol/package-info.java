/** Requests and replies in AWS's protocols, and what a service behind the gateway is. */
@NullMarked
package dev.dynaferry.sandbox.gateway.protocol;

import org.jspecify.annotations.NullMarked;
