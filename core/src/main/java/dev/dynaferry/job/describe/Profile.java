package dev.dynaferry.job.describe;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Lists;
import dev.dynaferry.expression.Expression;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.PlainJson;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import dev.dynaferry.job.describe.Description.Finding;
import dev.dynaferry.job.describe.Description.Kind;
import dev.dynaferry.job.describe.Description.KindsBy;
import dev.dynaferry.job.describe.Description.Sized;
import dev.dynaferry.table.CapacityUnits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A running summary of items. Its size is bounded whatever they are. Not thread-safe. */
final class Profile {
  static final int MOST_KINDS = 100;
  static final int LONGEST_KIND = 100;

  /** Over all kinds. */
  static final int MOST_ATTRIBUTES = 5000;

  private final Map<String, KindProfile> kinds = new HashMap<>();
  private final KindProfile withoutKind = new KindProfile();
  private final KindProfile ofOtherKinds = new KindProfile();
  private int attributes;
  private boolean kindIsNotText;

  /** Why some item's kind could not be worked out. */
  private @Nullable String kindError;

  private final Signs signs = new Signs();
  private final List<Sized> largestItems = new ArrayList<>();
  private final List<Sized> largestPartitions = new ArrayList<>();
  private long partitions;

  /** The last item's partition. A scan gives a partition's items one after another. */
  private @Nullable Sized open;

  void add(Item item, Lens lens) {
    long size = CapacityUnits.size(item);
    attributes += kindOf(item, lens).add(item, size, lens.keys(), MOST_ATTRIBUTES - attributes);
    signs.add(item, lens);
    if (Rankings.isAmong(largestItems, size)) {
      Rankings.insert(largestItems, new Sized(lens.key().keyOf(item), 1, size, false));
    }
    String name = lens.key().partitionKey().name();
    Sized last = open;
    if (last != null && Objects.equals(last.key().get(name), item.get(name))) {
      open = new Sized(last.key(), last.items() + 1, last.bytes() + size, false);
    } else {
      closePartition(false);
      open = new Sized(item.only(List.of(name)), 1, size, false);
    }
  }

  private KindProfile kindOf(Item item, Lens lens) {
    Expression by = lens.kindsBy();
    Value value;
    try {
      value = by == null ? null : by.evaluate(item, lens.scope()).value();
    } catch (InvalidRecord e) {
      kindError = e.getMessage();
      return withoutKind;
    }
    if (value == null || value.type() == Type.NULL) {
      return withoutKind;
    }
    kindIsNotText |= value.type() != Type.S;
    return named(PlainJson.display(value));
  }

  private KindProfile named(String name) {
    return name.length() > LONGEST_KIND || (kinds.size() >= MOST_KINDS && !kinds.containsKey(name))
        ? ofOtherKinds
        : kinds.computeIfAbsent(name, any -> new KindProfile());
  }

  /** Ends the last item's partition, which may have items that were not read. */
  void closePartition(boolean cutShort) {
    Sized last = open;
    if (last != null) {
      partitions++;
      if (Rankings.isAmong(largestPartitions, last.bytes())) {
        Rankings.insert(
            largestPartitions, new Sized(last.key(), last.items(), last.bytes(), cutShort));
      }
    }
    open = null;
  }

  /** Takes in the profile of another task, whose last partition has been closed. */
  void addAll(Profile other, Lens lens) {
    other.kinds.forEach((name, kind) -> addAll(kind, named(name), lens));
    addAll(other.withoutKind, withoutKind, lens);
    addAll(other.ofOtherKinds, ofOtherKinds, lens);
    kindIsNotText |= other.kindIsNotText;
    kindError = kindError != null ? kindError : other.kindError;
    signs.addAll(other.signs);
    other.largestItems.forEach(each -> Rankings.insert(largestItems, each));
    other.largestPartitions.forEach(each -> Rankings.insert(largestPartitions, each));
    partitions += other.partitions;
  }

  private void addAll(KindProfile from, KindProfile to, Lens lens) {
    attributes += to.addAll(from, lens.keys(), MOST_ATTRIBUTES - attributes);
  }

  /** A guess that has told nothing apart is dropped. */
  Description describe(
      Description.Setup setup, boolean sampled, @Nullable String by, boolean guessed) {
    List<String> keys = List.copyOf(setup.state().definition().keyTypes().keySet());
    List<Kind> all =
        Stream.concat(
                kinds.entrySet().stream()
                    .map(each -> each.getValue().describe(each.getKey(), false, keys))
                    .sorted(
                        Comparator.comparingLong((Kind kind) -> -kind.items())
                            .thenComparing(kind -> requireNonNull(kind.name()))),
                Stream.of(
                    withoutKind.describe(null, false, keys),
                    ofOtherKinds.describe(null, true, keys)))
            .filter(kind -> kind.items() > 0)
            .toList();
    boolean isOneKind = by == null || (guessed && all.size() < 2);
    List<Kind> shown =
        isOneKind
            ? all.stream()
                .map(
                    kind ->
                        new Kind(
                            null,
                            false,
                            kind.items(),
                            kind.bytes(),
                            kind.attributes(),
                            kind.otherValues()))
                .toList()
            : all;
    return new Description(
        setup,
        sampled,
        all.stream().mapToLong(Kind::items).sum(),
        all.stream().mapToLong(Kind::bytes).sum(),
        isOneKind ? null : new KindsBy(requireNonNull(by), guessed, !kindIsNotText, kindError),
        shown,
        largestItems,
        partitions,
        largestPartitions,
        Lists.join(shown.stream().flatMap(Profile::mixedTypes).toList(), signs.findings()));
  }

  /** Two kinds may well use one name differently, and NULL goes with any type. */
  private static Stream<Finding> mixedTypes(Kind kind) {
    List<Finding> found = new ArrayList<>();
    for (Description.Attribute attribute :
        kind.rest() ? List.<Description.Attribute>of() : kind.attributes()) {
      List<Map.Entry<Type, Long>> types =
          attribute.types().entrySet().stream().filter(each -> each.getKey() != Type.NULL).toList();
      if (types.size() > 1) {
        found.add(
            new Finding(
                Description.Subject.MIXED_TYPES,
                attribute.name(),
                types.stream().skip(1).mapToLong(Map.Entry::getValue).sum(),
                kind.name(),
                types.get(0).getKey()));
      }
    }
    return found.stream();
  }
}
