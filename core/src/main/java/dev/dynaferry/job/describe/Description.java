package dev.dynaferry.job.describe;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Type;
import dev.dynaferry.table.SettingsReading;
import dev.dynaferry.table.TableSettings;
import dev.dynaferry.table.TableState;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table, and the items that were read of it.
 *
 * @param sampled whether the table has items that were not read
 * @param kindsBy null if the items are all of one kind
 * @param kinds the commonest first
 * @param partitions how many partition keys the items have
 */
public record Description(
    Setup setup,
    boolean sampled,
    long items,
    long bytes,
    @Nullable KindsBy kindsBy,
    List<Kind> kinds,
    List<Sized> largestItems,
    long partitions,
    List<Sized> largestPartitions,
    List<Finding> findings) {

  /**
   * The table without its items.
   *
   * @param settings null if the caller may not read them
   */
  public record Setup(
      TableState state, @Nullable TableSettings settings, SettingsReading inWords) {}

  /**
   * What tells the kinds of item apart.
   *
   * @param givesText false if it gave some item a value of another type
   * @param error why it failed on some item, if it did
   */
  public record KindsBy(
      String expression, boolean guessed, boolean givesText, @Nullable String error) {}

  /**
   * The items of one kind.
   *
   * @param name null for the items that have no kind, and for the {@code rest}
   * @param rest whether these are the items of the kinds for which there was no room
   * @param attributes the keys, and then the commonest first
   * @param otherValues how many values belong to attributes for which there was no room
   */
  public record Kind(
      @Nullable String name,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean rest,
      long items,
      long bytes,
      List<Attribute> attributes,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) long otherValues) {}

  /**
   * A top-level attribute in the items of one kind.
   *
   * @param types how many items have each, the commonest first
   * @param patterns for a text in the key of the table or of an index, how many items have each
   */
  public record Attribute(
      String name,
      long items,
      Map<Type, Long> types,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Long> patterns) {}

  /**
   * An item or a partition.
   *
   * @param atLeast whether a sample ended within the partition
   */
  public record Sized(Item key, long items, long bytes, boolean atLeast) {}

  /**
   * Something to know about an attribute.
   *
   * @param items how many show it. For mixed types, those that do not have the usual one.
   * @param kind for mixed types, the kind within which they are mixed, if that has a name
   * @param usualType for mixed types
   */
  public record Finding(
      Subject subject,
      String attribute,
      long items,
      @Nullable String kind,
      @Nullable Type usualType) {
    Finding(Subject subject, String attribute, long items) {
      this(subject, attribute, items, null, null);
    }
  }

  /** What a finding is about. */
  public enum Subject {
    MIXED_TYPES,
    TTL_NOT_A_NUMBER,
    TTL_IN_MILLISECONDS,
    TTL_TOO_OLD,
    /** A number that is named like an expiry, in a table whose time to live is off. */
    TTL_OFF,
    LOCK,
    EMAIL;

    @JsonValue
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The table's items: counted, or else DynamoDB's figure unless the sample alone has more. */
  public long tableItems() {
    return sampled ? Math.max(items, setup.state().itemCount()) : items;
  }

  public long indexBytes() {
    return setup.state().indexSizes().values().stream().mapToLong(TableState.Size::bytes).sum();
  }

  public long tableBytes() {
    return sampled ? Math.max(bytes, setup.state().sizeBytes()) : bytes;
  }
}
