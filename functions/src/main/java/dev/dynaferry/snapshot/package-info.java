/** The stored form of snapshots and backups. */
@NullMarked
package dev.dynaferry.snapshot;

import org.jspecify.annotations.NullMarked;
