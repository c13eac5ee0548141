/** Starts and stops the open-source servers that stand in for AWS. */
@NullMarked
package dev.dynaferry.sandbox.server;

import org.jspecify.annotations.NullMarked;
