package dev.dynaferry.report;

import com.fasterxml.jackson.annotation.JsonInclude;

/**
 * What became of the changes in a window of time. The first count is the sum of the others.
 *
 * @param filtered those that fail {@code where}, or touch none of {@code only_columns}
 * @param createdOrRemoved those that {@code only_columns} leaves out for being of a whole item
 * @param expired removals by time to live
 */
public record WindowCounts(
    long found,
    long chosen,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) long filtered,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) long createdOrRemoved,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) long expired) {
  public static final WindowCounts NONE = new WindowCounts(0, 0, 0, 0, 0);

  public WindowCounts plus(WindowCounts other) {
    return new WindowCounts(
        found + other.found,
        chosen + other.chosen,
        filtered + other.filtered,
        createdOrRemoved + other.createdOrRemoved,
        expired + other.expired);
  }
}
