package dev.dynaferry.cli.command;

import dev.dynaferry.base.Failure;
import dev.dynaferry.cli.backend.AwsContext;
import dev.dynaferry.cli.backend.TableLocation;
import dev.dynaferry.cli.console.Words;
import dev.dynaferry.cli.cost.TableSize;
import dev.dynaferry.config.TableHandling;
import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.table.Table;
import java.util.Optional;

/** Asks before a dataset's run replaces a table's items. Its plan comes only after its export. */
public final class Confirmation {
  private Confirmation() {}

  /**
   * Goes on only if someone agrees to what a target would do to its table.
   *
   * @return false if nobody was asked, since there is no such table
   */
  public static boolean toReplace(TargetConfig target, Session session) {
    Optional<String> table = describe(target, session.context(), session);
    table.ifPresent(
        found ->
            session
                .console()
                .confirm(
                    (target.tableHandling() == TableHandling.DROP_AND_CREATE
                            ? "This will drop "
                            : "This will truncate ")
                        + found
                        + ". Its items are backed up first."));
    return table.isPresent();
  }

  /** The table, its place and its size, in words; empty if it is not there. */
  private static Optional<String> describe(
      TargetConfig target, AwsContext context, Session session) {
    Table table = context.aws().open(target.connection(), target.table());
    try {
      return table
          .describe()
          .map(
              state ->
                  context.placeOf(target.connection(), target.table())
                      + ", which holds "
                      + (state.status().isUsable()
                          ? TableSize.of(table, state).describe()
                          : "about " + Words.count(state.itemCount(), "item")));
    } catch (Failure e) {
      if (e.kind() != Failure.Kind.DENIED) {
        throw e;
      }
      if (!session.isDeployed()) {
        throw Failure.badInput(e.getMessage());
      }
      // The stack's role may reach a table that its operator cannot.
      TableLocation place = context.presumedPlaceOf(target.connection(), target.table());
      return Optional.of(place + ", whose items you have no permission to count");
    }
  }
}
