package dev.dynaferry.sink.replica;

import dev.dynaferry.base.Host;
import dev.dynaferry.base.Json;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorageLayout;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The stored {@link FollowState} of a dataset. While a follower holds it, no one else changes it.
 */
public record FollowLease(FileStore store, String dataset, Host host) {
  private static final Duration POLL = Duration.ofSeconds(1);

  /** A state with its file's version; null while there is no file. */
  record Stored(FollowState state, @Nullable String version) {}

  private String path() {
    return new StorageLayout(dataset).state() + "follow.json";
  }

  /** Empty if the dataset has never been followed. */
  public Optional<FollowState> find() {
    return Optional.of(read()).filter(stored -> stored.version() != null).map(Stored::state);
  }

  Stored read() {
    FileStore.Content content = store.read(path()).orElse(null);
    if (content == null) {
      return new Stored(
          new FollowState(FollowState.FORMAT_VERSION, 0, 0, null, host.now(), null, null, ""),
          null);
    }
    FollowState state =
        Json.read(
            content.bytes(), FollowState.class, FollowState.FORMAT_VERSION, store.locate(path()));
    return new Stored(state, content.version());
  }

  /**
   * Replaces a state, and holds the new one until a time, if one is given. Empty if someone else
   * was first.
   */
  Optional<FollowState> replace(Stored old, FollowState next, @Nullable Instant holdUntil) {
    FollowState stamped = next.held(holdUntil, host.uniqueName());
    byte[] bytes = Json.bytes(stamped);
    boolean stored =
        old.version() == null
            ? store.create(path(), bytes)
            : store.replace(path(), bytes, old.version());
    return Optional.of(stamped)
        .filter(any -> stored || read().state().stamp().equals(stamped.stamp()));
  }

  /** Ends a hold, and stores how far its follower got, unless the hold ran out and was taken. */
  void release(FollowState held) {
    Stored now = read();
    if (now.state().stamp().equals(held.stamp())) {
      replace(now, held, null);
    }
  }

  /** Waits until no follower is at work, and changes the state. */
  FollowState change(UnaryOperator<FollowState> change) {
    while (true) {
      Stored old = read();
      Optional<FollowState> changed =
          old.state().isHeld(host.now())
              ? Optional.empty()
              : replace(old, change.apply(old.state()), null);
      if (changed.isPresent()) {
        return changed.get();
      }
      host.sleep(POLL);
    }
  }
}
