package dev.dynaferry.item;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dynaferry.base.Json;
import dev.dynaferry.base.Lists;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * One key of a plan: its item as it is, and as it will be. A null image means no item.
 *
 * @param guard the attributes that decided the change, other than those which it sets or removes
 * @param move set if the new image has another key. Such a line has both images, and is never
 *     repeatable.
 */
public record PlanLine(
    Item key,
    @Nullable Item before,
    @Nullable Item after,
    List<String> guard,
    LineMarks marks,
    @Nullable Move move) {
  public static final String KEYS = "Keys";
  public static final String NEW_KEYS = "NewKeys";
  public static final String ABSENT = "Absent";
  public static final String OLD_IMAGE = "OldImage";
  public static final String NEW_IMAGE = "NewImage";
  public static final String GUARD = "Guard";
  public static final String MARKS = "Marks";

  private static final Item NO_ATTRIBUTES = Item.of(Map.of());

  /**
   * Where a line takes its item.
   *
   * @param absent attributes that other items have, and this one lacks. A condition can only tell
   *     that an attribute has been added if it knows the name.
   */
  public record Move(Item newKey, List<String> absent) {}

  public PlanLine {
    marks = move == null ? marks : marks.withRepeatable(false);
  }

  public PlanLine(Item key, @Nullable Item before, @Nullable Item after, List<String> guard) {
    this(key, before, after, guard, LineMarks.NONE, null);
  }

  /** The line that turns one image into the other; null if they are the same. */
  public static @Nullable PlanLine between(
      Item key, @Nullable Item before, @Nullable Item after, List<String> deciding) {
    if (Objects.equals(before, after)) {
      return null;
    }
    List<String> guard =
        before == null
            ? List.of()
            : deciding.stream()
                .filter(name -> after == null || Objects.equals(before.get(name), after.get(name)))
                .toList();
    return new PlanLine(key, before, after, guard);
  }

  public PlanLine withImages(@Nullable Item old, @Nullable Item wanted) {
    return new PlanLine(key, old, wanted, guard, marks, move);
  }

  /** This line, whose new image has another key, as a move in a table that has some attributes. */
  public PlanLine asMove(Collection<String> seen) {
    Set<String> absent = new LinkedHashSet<>(seen);
    requireNonNull(before).names().forEach(absent::remove);
    Item newKey = requireNonNull(after).only(key.names()).compact();
    return new PlanLine(key, before, after, guard, marks, new Move(newKey, List.copyOf(absent)));
  }

  public boolean moves() {
    return move != null;
  }

  /** The key of its new image. */
  public Item newKey() {
    return move == null ? key : move.newKey();
  }

  /** See {@link Move}. */
  public List<String> absent() {
    return move == null ? List.of() : move.absent();
  }

  public PlanLine with(LineMarks others) {
    return others.equals(marks) ? this : new PlanLine(key, before, after, guard, others, move);
  }

  public PlanLine withDoubt(boolean inDoubt) {
    return with(marks.withDoubt(inDoubt));
  }

  /** This line, as one for the table that some marks name. */
  public PlanLine madeFor(LineMarks origin) {
    return with(marks.withOriginOf(origin));
  }

  /** What a line does to its item. */
  public enum Kind {
    ADDED,
    CHANGED,
    MOVED,
    REMOVED;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public Kind kind() {
    if (moves()) {
      return Kind.MOVED;
    }
    return after == null ? Kind.REMOVED : before == null ? Kind.ADDED : Kind.CHANGED;
  }

  /** The line that undoes this one. What decided a change has no say in taking it back. */
  public PlanLine reversed() {
    return new PlanLine(
        newKey(),
        after,
        before,
        List.of(),
        marks,
        move == null ? null : new Move(key, move.absent()));
  }

  /** Hands both images to some work, parsed for that time alone. One that is left out is empty. */
  public <T extends @Nullable Object> T whileParsed(BiFunction<Item, Item, T> work) {
    return bothParsed(before, after, work);
  }

  /** The names of the attributes that the line adds, changes or removes, apart from the key. */
  public List<String> differing() {
    List<String> names = new ArrayList<>();
    AttributeChanges.between(
        requireNonNullElse(before, NO_ATTRIBUTES),
        requireNonNullElse(after, NO_ATTRIBUTES),
        (name, change) -> names.add(name));
    names.removeAll(key.names());
    return List.copyOf(names);
  }

  /** As {@link #differing()}, after the parts of the key that a move changes. */
  public List<String> differingWithKey() {
    return Lists.join(
        key.names().stream()
            .filter(name -> !Objects.equals(key.get(name), newKey().get(name)))
            .toList(),
        differing());
  }

  /** Whether what is stored under its key already is what the line would leave there. */
  public boolean isShownBy(@Nullable Item stored) {
    if (moves()) {
      return stored == null;
    }
    if (before == null || after == null || stored == null) {
      return Objects.equals(after, stored);
    }
    return firstDifference(differing(), stored, after) == null;
  }

  /**
   * Whether an item that the line removed or moved is back, or an attribute that it changed is as
   * before.
   */
  public boolean isOverwrittenIn(Item stored) {
    if (before == null || stored.equals(after)) {
      return false;
    }
    return after == null
        || moves()
        || !withImages(before, stored).differing().containsAll(differing());
  }

  /** Why the line does not apply to a stored item; null if it does. */
  public @Nullable String conflictWith(@Nullable Item stored) {
    if (Objects.equals(before, stored)) {
      return null;
    }
    if (before == null || stored == null) {
      return stored == null ? "the item is gone" : "there is an item, and the plan expects none";
    }
    List<String> names =
        after == null
            ? new PlanLine(key, before, stored, List.of()).differing()
            : Lists.join(differing(), guard);
    return firstDifference(names, stored, before);
  }

  /** The attributes whose values in a stored item this line would replace, and does not expect. */
  public List<String> unexpectedIn(Item stored) {
    List<String> unexpected = withImages(before, stored).differing();
    return differing().stream().filter(unexpected::contains).toList();
  }

  /** A stored item with this line's differences made, and its other attributes kept. */
  public @Nullable Item applyTo(@Nullable Item stored) {
    if (before == null || after == null || stored == null || stored.equals(before)) {
      return after;
    }
    List<String> names = differingWithKey();
    return bothParsed(
        stored, after, (now, wanted) -> now.without(names).with(wanted.only(names)).compact());
  }

  private static @Nullable String firstDifference(List<String> names, Item stored, Item expected) {
    return bothParsed(
        stored,
        expected,
        (now, planned) ->
            names.stream()
                .filter(name -> !Objects.equals(now.get(name), planned.get(name)))
                .findFirst()
                .map(
                    name ->
                        "%s is now %s, and the plan expects %s"
                            .formatted(
                                InvalidRecord.quote(name),
                                shown(now.get(name)),
                                shown(planned.get(name))))
                .orElse(null));
  }

  private static String shown(@Nullable Value value) {
    return value == null ? "absent" : InvalidRecord.show(value);
  }

  private static <T extends @Nullable Object> T bothParsed(
      @Nullable Item left, @Nullable Item right, BiFunction<Item, Item, T> work) {
    return requireNonNullElse(left, NO_ATTRIBUTES)
        .whileParsed(
            first ->
                requireNonNullElse(right, NO_ATTRIBUTES)
                    .whileParsed(second -> work.apply(first, second)));
  }

  /** Writes the line as JSON in UTF-8, without parsing or copying its images. */
  public void writeTo(OutputStream out) throws IOException {
    write("{", KEYS, key.json(), out);
    if (moves()) {
      write(",", NEW_KEYS, newKey().json(), out);
    }
    if (before != null) {
      write(",", OLD_IMAGE, before.json(), out);
    }
    if (after != null) {
      write(",", NEW_IMAGE, after.json(), out);
    }
    if (!guard.isEmpty()) {
      write(",", GUARD, Json.bytes(guard), out);
    }
    if (!absent().isEmpty()) {
      write(",", ABSENT, Json.bytes(absent()), out);
    }
    if (!marks.equals(LineMarks.NONE)) {
      write(",", MARKS, marks.json(), out);
    }
    out.write('}');
  }

  private static void write(String lead, String field, byte[] value, OutputStream out)
      throws IOException {
    out.write((lead + '"' + field + "\":").getBytes(UTF_8));
    out.write(value);
  }
}
