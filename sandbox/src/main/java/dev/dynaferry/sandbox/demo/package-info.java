/** The deployed pipeline at work in the sandbox: as a checked demo, or left running. */
@NullMarked
package dev.dynaferry.sandbox.demo;

import org.jspecify.annotations.NullMarked;
