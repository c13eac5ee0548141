/**
 * Items staged as compressed files in the order of a hash of their keys, and merged by hash range.
 */
@NullMarked
package dev.dynaferry.staging;

import org.jspecify.annotations.NullMarked;
