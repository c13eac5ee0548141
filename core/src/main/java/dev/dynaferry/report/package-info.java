/** The fields of the report that every run and command gives. */
@NullMarked
package dev.dynaferry.report;

import org.jspecify.annotations.NullMarked;
