package dev.dynaferry.engine.run;

import com.fasterxml.jackson.annotation.JsonInclude;

/**
 * What happened to records, and the capacity that it took.
 *
 * @param added of those written, how many are known to have made a new item
 * @param changed of those written, how many are known to have changed a stored item
 * @param overwritten of those written or deleted, how many were then found as they had been before
 * @param inDoubt lines of a plan that were left alone, since nobody knows if they were applied
 * @param withoutLock of those written, how many changed an item that has no lock to raise
 */
public record Counts(
    long read,
    long written,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) long added,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) long changed,
    long deleted,
    long unchanged,
    long rejected,
    long duplicates,
    long filtered,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) long overwritten,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) long inDoubt,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) long withoutLock,
    double readUnits,
    double writeUnits) {
  public static final Counts NONE = ofRead(0);

  public static Counts ofRead(long records) {
    return new Counts(records, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
  }

  public static Counts ofWritten(long records) {
    return new Counts(0, records, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
  }

  public static Counts ofAdded(long records) {
    return new Counts(0, records, records, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
  }

  public static Counts ofChanged(long records) {
    return new Counts(0, records, 0, records, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
  }

  public static Counts ofDeleted(long records) {
    return new Counts(0, 0, 0, 0, records, 0, 0, 0, 0, 0, 0, 0, 0, 0);
  }

  public static Counts ofUnchanged(long records) {
    return new Counts(0, 0, 0, 0, 0, records, 0, 0, 0, 0, 0, 0, 0, 0);
  }

  public static Counts ofRejected(long records) {
    return new Counts(0, 0, 0, 0, 0, 0, records, 0, 0, 0, 0, 0, 0, 0);
  }

  public static Counts ofDuplicates(long records) {
    return new Counts(0, 0, 0, 0, 0, 0, 0, records, 0, 0, 0, 0, 0, 0);
  }

  public static Counts ofFiltered(long records) {
    return new Counts(0, 0, 0, 0, 0, 0, 0, 0, records, 0, 0, 0, 0, 0);
  }

  public static Counts ofOverwritten(long records) {
    return new Counts(0, 0, 0, 0, 0, 0, 0, 0, 0, records, 0, 0, 0, 0);
  }

  public static Counts ofInDoubt(long records) {
    return new Counts(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, records, 0, 0, 0);
  }

  public static Counts ofWithoutLock(long records) {
    return new Counts(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, records, 0, 0);
  }

  public static Counts ofReadUnits(double units) {
    return new Counts(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, units, 0);
  }

  public static Counts ofWriteUnits(double units) {
    return new Counts(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, units);
  }

  public Counts plus(Counts other) {
    return new Counts(
        read + other.read,
        written + other.written,
        added + other.added,
        changed + other.changed,
        deleted + other.deleted,
        unchanged + other.unchanged,
        rejected + other.rejected,
        duplicates + other.duplicates,
        filtered + other.filtered,
        overwritten + other.overwritten,
        inDoubt + other.inDoubt,
        withoutLock + other.withoutLock,
        readUnits + other.readUnits,
        writeUnits + other.writeUnits);
  }

  /** What came of records that an earlier part of the work has counted as read. */
  public Counts apartFromRead() {
    return new Counts(
        0,
        written,
        added,
        changed,
        deleted,
        unchanged,
        rejected,
        duplicates,
        filtered,
        overwritten,
        inDoubt,
        withoutLock,
        readUnits,
        writeUnits);
  }

  /** These records, with the capacity that other work took. */
  public Counts withUnitsOf(Counts other) {
    return new Counts(
        read,
        written,
        added,
        changed,
        deleted,
        unchanged,
        rejected,
        duplicates,
        filtered,
        overwritten,
        inDoubt,
        withoutLock,
        other.readUnits,
        other.writeUnits);
  }
}
