/** The Lambda functions. Each maps an event to a call on the engine, and its result to a reply. */
@NullMarked
package dev.dynaferry.handler;

import org.jspecify.annotations.NullMarked;
