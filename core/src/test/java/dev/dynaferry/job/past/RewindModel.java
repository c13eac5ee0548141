package dev.dynaferry.job.past;

import dev.dynaferry.base.TimeSpan;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * What a rewind must do, worked out from whole lists of writes, and with none of the product's
 * rules. An item is a map of numbers; null is no item.
 */
final class RewindModel {
  record Write(
      Instant time, String id, Map<String, Long> before, Map<String, Long> after, boolean expired) {

    boolean touches(String name) {
      return !Objects.equals(valueIn(before, name), valueIn(after, name));
    }

    boolean isOfWholeItem() {
      return before == null || after == null;
    }
  }

  final Map<String, Map<String, Long>> items;
  int conflicts;
  int changed;

  RewindModel(
      Map<String, Map<String, Long>> now,
      List<Write> writes,
      Predicate<Write> chosen,
      List<String> attributes) {
    items = new HashMap<>(now);
    writes.stream()
        .collect(Collectors.groupingBy(Write::id))
        .forEach((id, own) -> rewind(id, own, chosen, attributes));
  }

  static Long valueIn(Map<String, Long> item, String name) {
    return item == null ? null : item.get(name);
  }

  /** What exports show of some writes: one change for each item and part of the window. */
  static List<Write> asExported(List<Write> writes, List<TimeSpan> parts) {
    List<Write> net = new ArrayList<>();
    for (TimeSpan part : parts) {
      writes.stream()
          .filter(write -> part.contains(write.time))
          .collect(Collectors.groupingBy(Write::id))
          .forEach(
              (id, own) ->
                  net.add(
                      new Write(
                          part.from(),
                          id,
                          own.get(0).before,
                          own.get(own.size() - 1).after,
                          false)));
    }
    net.removeIf(write -> Objects.equals(write.before, write.after));
    Instant end = parts.get(parts.size() - 1).to();
    writes.stream().filter(write -> !write.time.isBefore(end)).forEach(net::add);
    return net;
  }

  private void rewind(
      String id, List<Write> own, Predicate<Write> chosen, List<String> attributes) {
    List<Write> taken = own.stream().filter(chosen).toList();
    if (taken.isEmpty()) {
      return;
    }
    boolean existed = taken.get(0).before != null;
    boolean exists = taken.get(taken.size() - 1).after != null;
    List<Write> others = othersAfterFirst(own, chosen, chosen);
    boolean clashes =
        others.stream()
            .anyMatch(
                other ->
                    other.isOfWholeItem()
                        || (!existed && attributes.stream().anyMatch(other::touches)));
    Map<String, Long> restored = new HashMap<>();
    for (String name : attributes) {
      List<Write> touching = taken.stream().filter(write -> write.touches(name)).toList();
      if (touching.isEmpty()) {
        continue;
      }
      Long first = valueIn(touching.get(0).before, name);
      if (!Objects.equals(first, valueIn(touching.get(touching.size() - 1).after, name))) {
        restored.put(name, first);
        clashes |=
            othersAfterFirst(own, chosen.and(write -> write.touches(name)), chosen).stream()
                .anyMatch(other -> other.touches(name));
      }
    }
    if (existed == exists && (!existed || restored.isEmpty())) {
      return;
    }
    Map<String, Long> now = items.get(id);
    Map<String, Long> wanted = new HashMap<>(now == null || !exists ? Map.of() : now);
    restored.forEach((name, value) -> wanted.compute(name, (any, old) -> value));
    boolean isSoAlready = existed ? now != null && hasSame(now, wanted, attributes) : now == null;
    if (isSoAlready) {
      return;
    }
    if (clashes) {
      conflicts++;
    } else {
      changed++;
      items.compute(id, (any, old) -> existed ? wanted : null);
    }
  }

  private static boolean hasSame(
      Map<String, Long> one, Map<String, Long> other, List<String> attributes) {
    return attributes.stream().allMatch(name -> Objects.equals(one.get(name), other.get(name)));
  }

  private static List<Write> othersAfterFirst(
      List<Write> own, Predicate<Write> first, Predicate<Write> chosen) {
    return own.stream().dropWhile(first.negate()).filter(chosen.negate()).toList();
  }
}
