package dev.dynaferry.source;

import java.util.Set;

/**
 * A source that knows of more names than its records show: columns that are empty throughout, and
 * those that it does not decode because {@code only_columns} leaves them out.
 */
public interface ColumnSource<C> extends Source<C> {
  /** The names, after renaming, that a task has met before this cursor. */
  Set<String> columns(C cursor);
}
