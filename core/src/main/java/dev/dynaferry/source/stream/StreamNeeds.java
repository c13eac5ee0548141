package dev.dynaferry.source.stream;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Host;
import dev.dynaferry.config.deploy.Access;
import dev.dynaferry.table.AwsCliCommands;
import dev.dynaferry.table.ChangeStream;
import dev.dynaferry.table.Table;
import dev.dynaferry.table.TableState;
import java.util.List;
import java.util.function.Supplier;

/**
 * What following a table asks of its stream.
 *
 * @param keyInputs the source's attributes from which the replica's key is made
 */
public record StreamNeeds(Table table, List<String> keyInputs) {
  /** The ARN of the table's stream. BAD_INPUT, with the fix, if it cannot be followed. */
  public String check(TableState state) {
    List<String> key = state.definition().key().names();
    if (!keyInputs.containsAll(key)) {
      throw Failure.badSetup(
          "Cannot follow table %s: the replica's key is made from %s, so it can pass from one item to another, and a stream keeps the order of one item's changes alone. Give the replica a key that is made from %s too, or do without following",
          table.name(), keyInputs, key);
    }
    boolean needsOld = !key.containsAll(keyInputs);
    ChangeStream.View wanted =
        needsOld ? ChangeStream.View.NEW_AND_OLD_IMAGES : ChangeStream.View.NEW_IMAGE;
    ChangeStream.Description stream = state.stream();
    if (stream == null) {
      throw Failure.badSetup(
          "Cannot follow table %s: it has no stream. In its account, turn one on:\n  %s",
          table.name(), AwsCliCommands.of(table, state).turnStreamOn(wanted));
    }
    if (stream.view() != wanted && stream.view() != ChangeStream.View.NEW_AND_OLD_IMAGES) {
      AwsCliCommands commands = AwsCliCommands.of(table, state);
      throw Failure.badSetup(
          "Cannot follow table %s: its stream's view is %s, and %s. A view cannot be changed, so replace the stream, which its other readers will notice:\n  %s\n  %s",
          table.name(),
          stream.view(),
          needsOld
              ? "both images of an item are needed, since its key in the replica can change"
              : "the new image of each item is needed",
          commands.turnStreamOff(),
          commands.turnStreamOn(wanted));
    }
    return stream.arn();
  }

  /**
   * Checks the stream, and finds a position from which all writes that are still to come can be
   * read.
   */
  public StreamPosition findPresent(TableState state, Host host) {
    String arn = check(state);
    return explainingDenial(
        "Following", state, () -> StreamStart.find(table.stream(arn), arn, host));
  }

  /**
   * Does some work on a table's stream. BAD_INPUT, with the permissions, if the stream is denied.
   *
   * @param purpose what needs them, as the start of a sentence
   */
  public static <T> T explainingDenial(String purpose, TableState table, Supplier<T> work) {
    try {
      return work.get();
    } catch (Failure e) {
      throw e.kind() != Failure.Kind.DENIED || !e.getMessage().contains("/stream/")
          ? e
          : new Failure(
                  Failure.Kind.BAD_INPUT,
                  "%s. %s needs %s on %s/stream/*"
                      .formatted(
                          e.getMessage(),
                          purpose,
                          String.join(", ", Access.STREAM_ACTIONS),
                          table.arn()),
                  e)
              .loggedInFull();
    }
  }

  /** Throws {@link StreamGap} unless the position's stream is still the table's. */
  public static void requireSameStream(TableState state, StreamPosition position) {
    ChangeStream.Description stream = state.stream();
    if (stream == null || !stream.arn().equals(position.arn())) {
      throw new StreamGap(
          stream == null ? "the stream was turned off" : "the table has another stream now");
    }
  }
}
