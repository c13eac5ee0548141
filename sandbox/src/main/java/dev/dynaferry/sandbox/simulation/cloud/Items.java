package dev.dynaferry.sandbox.simulation.cloud;

import dev.dynaferry.config.TargetConfig;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import dev.dynaferry.table.TableDefinition;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes up items. Every text in them holds the marker, which no log may ever show. */
public final class Items {
  public static final String MARKER = "s3cret";
  public static final String ID = "id";
  public static final String EMAIL = "email";
  public static final String VERSION = "version";

  /** The number on which the application locks, where it does. Some items lack it. */
  public static final String LOCK = "lock";

  /** Tells one record from another, in a file of rejects too. */
  public static final String TAG = "tag";

  /** The simulated tables refuse an item that has this attribute. */
  public static final String REFUSED = "refused";

  public static final TableDefinition DEFINITION =
      new TableDefinition(new KeySchema(new KeyAttribute(ID, Type.S), null), List.of(), null);

  private final Random random;
  private final int keys;
  private int tags;

  /** Items with {@code keys} different keys, and so few emails that some share one. */
  public Items(Random random, int keys) {
    this.random = random;
    this.keys = keys;
  }

  public static String idOf(Item item) {
    return item.get(ID) instanceof Value.Text id ? id.text() : "";
  }

  public static Item of(String name, String text) {
    return Item.of(Map.of(name, new Value.Text(text)));
  }

  public int keys() {
    return keys;
  }

  public Item any() {
    return withKey(random.nextInt(keys));
  }

  public Item withKey(int key) {
    Map<String, Value> attributes = new TreeMap<>();
    attributes.put(ID, new Value.Text(MARKER + "-key-" + key));
    attributes.put(TAG, new Value.Text(MARKER + "-tag-" + tags++));
    attributes.put(VERSION, Value.Num.of(random.nextInt(10)));
    attributes.put(EMAIL, new Value.Text(MARKER + "-mail-" + random.nextInt(keys)));
    attributes.put("note_" + random.nextInt(3), new Value.Text(MARKER + random.nextInt(1000)));
    if (random.nextInt(6) > 0) {
      attributes.put(LOCK, Value.Num.of(random.nextInt(10)));
    }
    return Item.of(attributes);
  }

  /** Items as a target's loads compare them: its lock has a checker of its own. */
  public static List<Item> apartFromLock(Collection<Item> items, TargetConfig target) {
    return items.stream().map(item -> item.without(target.lock().names())).toList();
  }

  /** Null if the item has no such number. */
  public static @Nullable Long number(Item item, String name) {
    return item.get(name) instanceof Value.Num number ? Long.valueOf(number.digits()) : null;
  }

  /** A table's items: the first key, and most of the others. */
  public List<Item> some() {
    return IntStream.range(0, keys)
        .filter(key -> key == 0 || random.nextInt(4) > 0)
        .mapToObj(this::withKey)
        .toList();
  }

  /** An item with a key of its own, which passes Dynaferry's checks and not the table's. */
  public Item refused() {
    return withKey(-1 - tags).with(of(REFUSED, MARKER));
  }
}
