/** Turns users' bytes into records: finding the files, and reading each format. */
@NullMarked
package dev.dynaferry.input;

import org.jspecify.annotations.NullMarked;
