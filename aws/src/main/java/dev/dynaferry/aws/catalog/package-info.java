/** The tables of snapshots in Glue's catalog. */
@NullMarked
package dev.dynaferry.aws.catalog;

import org.jspecify.annotations.NullMarked;
