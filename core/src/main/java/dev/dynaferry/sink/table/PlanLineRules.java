package dev.dynaferry.sink.table;

import dev.dynaferry.item.Change;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.ItemLimits;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.table.Index;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks that records are lines of a plan for a table with this key.
 *
 * @param indexes those whose keys a new value must suit
 */
public record PlanLineRules(KeySchema key, List<Index> indexes) implements RecordCheck {
  @Override
  public Write check(Change change, String position) {
    PlanLine line = change.line();
    if (line == null || (line.before() == null && line.after() == null)) {
      throw new InvalidRecord(
          "it is no line of a plan, which has Keys, and OldImage or NewImage or both. `dynaferry load` takes other records");
    }
    key.check(line.key());
    if (!key.keyOf(line.key()).equals(line.key())) {
      throw new InvalidRecord("its Keys hold more than the table's key, which is (%s)", key);
    }
    Item after = line.after();
    if (after != null && !indexes.isEmpty()) {
      List<String> blank =
          after.whileParsed(
              item -> RecordRules.blankIndexKeys(item.only(line.differing()), indexes));
      if (!blank.isEmpty()) {
        throw new InvalidRecord(
            "the index key %s is null or empty; leave it out", InvalidRecord.quote(blank.get(0)));
      }
    }
    line.guard().forEach(ItemLimits::checkName);
    return Write.ofLine(
        line, Math.max(check(line.before(), line), check(line.after(), line)), position);
  }

  /** Gives an image's size. */
  private int check(@Nullable Item image, PlanLine line) {
    if (image != null && !key.keyOf(image).equals(line.key())) {
      throw new InvalidRecord("an image has another key than its Keys");
    }
    return image == null ? 0 : image.whileParsed(ItemLimits::check);
  }
}
