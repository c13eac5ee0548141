package dev.dynaferry.engine.sort;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.engine.Tuning;
import dev.dynaferry.store.FileStore;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The entries of several sequences that lie in a hash range, in order. */
public final class Merge {
  private static final int MAX_CHUNK_BYTES = 4 << 20;
  private static final int MIN_CHUNK_BYTES = 32 << 10;

  private final FileStore store;
  private final HashRange range;
  private final @Nullable SortEntry after;
  private final int chunkBytes;
  private final PriorityQueue<Head> heads =
      new PriorityQueue<>((a, b) -> a.place.compareTo(b.place));

  /**
   * Opens the sequences.
   *
   * @param after where to resume, if not at the range's start
   */
  public Merge(
      FileStore store,
      Tuning tuning,
      List<SortedSequence> sequences,
      HashRange range,
      @Nullable SortEntry after) {
    this(store, sequences, range, after, chunkBytes(tuning, sequences.size()));
  }

  /**
   * Opens a range of one file, of which it fetches no more at a time than the range is likely to
   * hold.
   */
  public static Merge ofShare(
      FileStore store, Tuning tuning, SortedFile file, HashRange range, double share) {
    int chunkBytes = (int) Math.min(chunkBytes(tuning, 1), MIN_CHUNK_BYTES + file.size() * share);
    return new Merge(store, SortedSequence.each(List.of(file)), range, null, chunkBytes);
  }

  private Merge(
      FileStore store,
      List<SortedSequence> sequences,
      HashRange range,
      @Nullable SortEntry after,
      int chunkBytes) {
    this.store = store;
    this.range = after == null ? range : new HashRange(after.hash(), range.to());
    this.after = after;
    this.chunkBytes = chunkBytes;
    for (SortedSequence sequence : SortedSequence.within(sequences, this.range)) {
      offerNext(new OpenSequence(sequence.files().iterator()));
    }
  }

  /** How much of a file one request fetches, when so many sequences are open. */
  public static int chunkBytes(Tuning tuning, int sequences) {
    long share = tuning.sortBytes() / 4 / Math.max(1, sequences);
    return (int) Math.max(MIN_CHUNK_BYTES, Math.min(MAX_CHUNK_BYTES, share));
  }

  /** The next entry's {@linkplain SortEntry#place place}, without taking it; null at the end. */
  public @Nullable SortEntry peek() {
    Head head = heads.peek();
    return head == null ? null : head.place;
  }

  /** Takes the next entry. After a failure, the merge is of no more use. */
  public @Nullable SortEntry next() {
    Head head = heads.poll();
    if (head == null) {
      return null;
    }
    SortEntry place = head.place;
    SortEntry entry =
        new SortEntry(place.hash(), place.key(), place.order(), head.sequence.value());
    offerNext(head.sequence);
    return entry;
  }

  /** Takes the next entry if it has this key. */
  public @Nullable SortEntry nextOf(SortEntry key) {
    return key.hasKeyOf(peek()) ? next() : null;
  }

  private void offerNext(OpenSequence sequence) {
    for (SortEntry place; (place = sequence.advance()) != null && place.hash() < range.to(); ) {
      if (place.hash() >= range.from() && (after == null || place.compareTo(after) > 0)) {
        heads.add(new Head(place, sequence));
        return;
      }
    }
  }

  private record Head(SortEntry place, OpenSequence sequence) {}

  /** One sequence's files, read one after another. */
  private final class OpenSequence {
    private final Iterator<SortedFile> files;
    private @Nullable SortedReader reader;

    OpenSequence(Iterator<SortedFile> files) {
      this.files = files;
    }

    @Nullable SortEntry advance() {
      SortEntry place = reader == null ? null : reader.advance();
      while (place == null && files.hasNext()) {
        reader = new SortedReader(store, files.next(), range, chunkBytes);
        place = reader.advance();
      }
      return place;
    }

    byte[] value() {
      return requireNonNull(reader).value();
    }
  }

  /** Takes every entry that is next and has this key. */
  public void forEachOf(SortEntry key, Consumer<SortEntry> action) {
    for (SortEntry entry; (entry = nextOf(key)) != null; ) {
      action.accept(entry);
    }
  }
}
