package dev.dynaferry.job.load.input;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.dynaferry.report.Action;
import dev.dynaferry.source.Connector;
import dev.dynaferry.source.NoRecords;
import org.jspecify.annotations.Nullable;

/**
 * The stored items that pass the target's {@code where}.
 *
 * @param command whether they are updated, deleted or moved
 * @param only if set, no other item is read
 */
@JsonTypeName("own-items")
public record OwnItems(Action command, @Nullable LeftoverKeys only) implements LoadInput {
  public static final OwnItems TO_UPDATE = new OwnItems(Action.UPDATE, null);
  public static final OwnItems TO_DELETE = new OwnItems(Action.DELETE, null);
  public static final OwnItems TO_MOVE = new OwnItems(Action.MOVE, null);

  public OwnItems limitedTo(LeftoverKeys keys) {
    return new OwnItems(command, keys);
  }

  @Override
  public Content content() {
    return Content.NONE;
  }

  @Override
  public Connector connector(Reading reading) {
    return NoRecords.INSTANCE;
  }

  @Override
  public boolean mayFindNothing() {
    return true;
  }
}
