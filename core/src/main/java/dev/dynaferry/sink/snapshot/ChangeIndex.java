package dev.dynaferry.sink.snapshot;

import dev.dynaferry.base.Json;
import dev.dynaferry.engine.sort.SortedSequence;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a snapshot with changes keeps for the next run, in its {@code _private} folder.
 *
 * @param index an {@link IndexEntry} for each row
 * @param recipient set by release 0.1.0, if it is also the record of what a replica was sent
 */
public record ChangeIndex(
    int formatVersion, RowIdentity identity, SortedSequence index, @Nullable String recipient) {
  static final int FORMAT_VERSION = 1;
  public static final String FOLDER = "_private/";
  public static final String FILE = FOLDER + "ledger.json";

  public static Optional<ChangeIndex> read(OutputFolder snapshot) {
    return snapshot.store().readJson(snapshot.path(FILE), ChangeIndex.class, FORMAT_VERSION);
  }

  void store(OutputFolder snapshot) {
    snapshot.store().put(snapshot.path(FILE), Json.bytes(this));
  }
}
