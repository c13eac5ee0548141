package dev.dynaferry.sink.replica;

import dev.dynaferry.base.Host;
import dev.dynaferry.base.Json;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.SharedFile;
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

  /** A state as it was read: a blank one while there is no file. */
  record Stored(FollowState state, SharedFile.Seen<FollowState> seen) {
    boolean exists() {
      return seen.value().isPresent();
    }
  }

  private SharedFile<FollowState> file() {
    String path = new StorageLayout(dataset).state() + "follow.json";
    return new SharedFile<>(
        store,
        path,
        bytes ->
            Json.read(bytes, FollowState.class, FollowState.FORMAT_VERSION, store.locate(path)),
        Json::bytes);
  }

  /** Empty if the dataset has never been followed. */
  public Optional<FollowState> find() {
    return file().read().value();
  }

  Stored read() {
    SharedFile.Seen<FollowState> seen = file().read();
    return new Stored(seen.value().orElseGet(this::blank), seen);
  }

  private FollowState blank() {
    return new FollowState(FollowState.FORMAT_VERSION, 0, 0, null, host.now(), null, null, "");
  }

  /**
   * Replaces a state, and holds the new one until a time, if one is given. Empty if someone else
   * was first.
   */
  Optional<FollowState> replace(Stored old, FollowState next, @Nullable Instant holdUntil) {
    FollowState stamped = next.held(holdUntil, host.uniqueName());
    return file()
            .swapAndConfirm(old.seen(), stamped, found -> found.stamp().equals(stamped.stamp()))
        ? Optional.of(stamped)
        : Optional.empty();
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
