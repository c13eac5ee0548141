/** Finds the job of any stored run. */
@NullMarked
package dev.dynaferry.job.all;

import org.jspecify.annotations.NullMarked;
