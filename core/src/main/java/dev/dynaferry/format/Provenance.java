package dev.dynaferry.format;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which table a snapshot was made from, and how it differs from that. It holds no literal of an
 * expression, since those may be as secret as the items.
 *
 * @param filtered whether items may have been left out
 * @param index the one that was read in place of the table
 * @param projected whether only some named attributes were kept
 * @param set the paths that were given other values
 * @param removed the paths that were left out
 * @param scrubbed whether text within any value may have been masked
 * @param timeToLive null if it could not be read
 * @param asOf the one time whose items it holds; null after a scan, which has none
 */
public record Provenance(
    String tableArn,
    boolean filtered,
    @Nullable String index,
    boolean projected,
    List<String> set,
    List<String> removed,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean scrubbed,
    @Nullable TimeToLive timeToLive,
    @Nullable Instant asOf) {

  public Provenance {
    // People edit manifests.
    set = requireNonNullElse(set, List.of());
    removed = requireNonNullElse(removed, List.of());
  }

  /**
   * A table's time to live.
   *
   * @param attribute by its name in the snapshot; null if time to live was off
   */
  public record TimeToLive(@Nullable String attribute) {}

  public Provenance asFiltered() {
    return new Provenance(
        tableArn, true, index, projected, set, removed, scrubbed, timeToLive, asOf);
  }

  public Provenance at(@Nullable Instant time) {
    return new Provenance(
        tableArn, filtered, index, projected, set, removed, scrubbed, timeToLive, time);
  }

  public boolean isWhole() {
    return !filtered && !projected && !scrubbed && set.isEmpty() && removed.isEmpty();
  }

  /** How it differs from its table, for a message: "filtered; email set". */
  public String differences() {
    return Stream.of(
            index != null ? "from the index " + index : filtered ? "filtered" : "",
            projected ? "only some attributes" : "",
            set.isEmpty() ? "" : String.join(", ", set) + " set",
            removed.isEmpty() ? "" : String.join(", ", removed) + " removed",
            scrubbed ? "scrubbed" : "")
        .filter(words -> !words.isEmpty())
        .collect(Collectors.joining("; "));
  }
}
