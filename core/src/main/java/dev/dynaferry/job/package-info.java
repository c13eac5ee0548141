/** What all jobs have in common. */
@NullMarked
package dev.dynaferry.job;

import org.jspecify.annotations.NullMarked;
