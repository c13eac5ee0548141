package dev.dynaferry.transform;

import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/** What messages and positions call the items of a table: by their keys, but for what is masked. */
public record ItemNames(Transformer transformer, List<String> tableKey) {
  /**
   * An item that has been transformed. Two that get different keys get different names.
   *
   * @param read as the table has it
   */
  public String of(Item read, Item shaped, MaskTrace trace) {
    return name(read, trace, () -> shaped.only(transformer.transform().identifying));
  }

  /** An item that could not be transformed, or that must not be passed on. */
  public String ofRejected(Item read) {
    Transform transform = transformer.transform();
    MaskTrace trace = transformer.traceOf(read);
    return name(
        read,
        trace,
        () -> {
          SortedMap<String, Value> key = new TreeMap<>(transformer.partOfKey(read).attributes());
          key.entrySet()
              .removeIf(
                  each ->
                      !transform.sets(each.getKey())
                          && (transform.hides(each.getKey())
                              || trace.isGivenAwayBy(
                                  each.getValue(), transformer.transform().scrub)));
          return Item.wrap(key);
        });
  }

  private String name(Item read, MaskTrace trace, Supplier<Item> maskedKey) {
    Transform transform = transformer.transform();
    Item key = read.only(tableKey);
    List<String> hidden =
        key.attributes().entrySet().stream()
            .filter(
                each ->
                    transform.hides(transform.renamed(each.getKey()))
                        || (each.getValue() instanceof Value.Text text
                            && transform.scrub.findsIn(text.text()))
                        || trace.isGivenAwayBy(each.getValue(), transformer.transform().scrub))
            .map(Map.Entry::getKey)
            .toList();
    Item shown = hidden.isEmpty() ? key : key.without(hidden).with(maskedKey.get());
    return "item " + shown + (shown.equals(key) ? "" : " (as masked)");
  }
}
