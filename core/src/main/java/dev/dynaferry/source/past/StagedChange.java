package dev.dynaferry.source.past;

import dev.dynaferry.engine.sort.SortEntry;
import dev.dynaferry.item.Item;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A change as it waits in sorted files, under its key.
 *
 * @param change just its {@linkplain PastChange#outline outline}, unless it is chosen
 */
public record StagedChange(PastChange change, boolean chosen) {
  private static final byte[] NO_ITEM = {};
  private static final int HEAD_BYTES = 2 + Long.BYTES + Integer.BYTES;

  SortEntry encode(long order) {
    byte[] before = change.before() == null ? NO_ITEM : change.before().json();
    byte[] after = change.after() == null ? NO_ITEM : change.after().json();
    ByteBuffer value =
        ByteBuffer.allocate(HEAD_BYTES + before.length + after.length)
            .put((byte) (chosen ? 1 : 0))
            .put((byte) (change.expired() ? 1 : 0))
            .putLong(change.time().getEpochSecond())
            .putInt(before.length)
            .put(before)
            .put(after);
    return SortEntry.of(change.key(), order, value.array());
  }

  public static StagedChange decode(Item key, byte[] value) {
    ByteBuffer head = ByteBuffer.wrap(value);
    boolean chosen = head.get() == 1;
    boolean expired = head.get() == 1;
    Instant time = Instant.ofEpochSecond(head.getLong());
    int middle = HEAD_BYTES + head.getInt();
    return new StagedChange(
        new PastChange(
            time,
            key,
            image(value, HEAD_BYTES, middle),
            image(value, middle, value.length),
            expired),
        chosen);
  }

  private static @Nullable Item image(byte[] value, int from, int to) {
    return from == to ? null : Item.fromCanonicalJson(Arrays.copyOfRange(value, from, to));
  }
}
