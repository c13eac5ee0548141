package dev.dynaferry.source.table;

import dev.dynaferry.base.Failure;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableState;
import java.util.Optional;

/** Describes a table before a run has changed anything, so failures are bad input. */
public final class TableLookup {
  private TableLookup() {}

  /**
   * Describes a table that must exist.
   *
   * @param setting what named it, for the message
   */
  public static TableState describe(Table table, String setting) {
    return find(table)
        .orElseThrow(
            () ->
                Failure.badSetup(
                    "Cannot find table %s. Check %s (its case matters), aws_region and "
                        + "aws_role_arn",
                    table.name(), setting));
  }

  /** Describes a table that may not exist. One that is being deleted counts as gone. */
  public static Optional<TableState> find(Table table) {
    return findInAnyState(table).filter(state -> state.status() != TableState.Status.DELETING);
  }

  public static Optional<TableState> findInAnyState(Table table) {
    try {
      return table.describe();
    } catch (Failure e) {
      throw e.kind() == Failure.Kind.DENIED
          ? new Failure(Failure.Kind.BAD_INPUT, e.getMessage(), e).loggedAs(e.loggable())
          : e;
    }
  }
}
