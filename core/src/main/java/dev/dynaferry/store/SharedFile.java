package dev.dynaferry.store;

import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A small file that several processes change by compare-and-swap. Of those who have read the same
 * version, at most one replaces it. The others must read it again, and decide again.
 */
public record SharedFile<T>(
    FileStore store, String path, Function<byte[], T> decode, Function<T, byte[]> encode) {
  /** What a read found. The value is empty, and the version null, if there was no file. */
  public record Seen<T>(Optional<T> value, @Nullable String version) {}

  public Seen<T> read() {
    return store
        .read(path)
        .map(content -> new Seen<>(Optional.of(decode.apply(content.bytes())), content.version()))
        .orElse(new Seen<>(Optional.empty(), null));
  }

  /**
   * Stores a value if the file is still as it was seen. False can also mean that the call lost to
   * its own retry, so that the value is stored after all.
   */
  public boolean swap(Seen<T> seen, T next) {
    byte[] bytes = encode.apply(next);
    return seen.version() == null
        ? store.create(path, bytes)
        : store.replace(path, bytes, seen.version());
  }

  /**
   * As {@link #swap}, but reads the file back after a loss, so false means that another was first.
   *
   * @param isOwn tells the caller's value from anyone else's
   */
  public boolean swapAndConfirm(Seen<T> seen, T next, Predicate<T> isOwn) {
    return swap(seen, next) || read().value().filter(isOwn).isPresent();
  }
}
