/**
 * Deploys the synthesized template to the sandbox, and does what Lambda, EventBridge and its
 * Scheduler would do with it.
 */
@NullMarked
package dev.dynaferry.sandbox.stack;

import org.jspecify.annotations.NullMarked;
