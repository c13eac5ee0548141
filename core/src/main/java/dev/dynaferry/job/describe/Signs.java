package dev.dynaferry.job.describe;

import dev.dynaferry.expression.Scrub;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Lock;
import dev.dynaferry.item.Type;
import dev.dynaferry.item.Value;
import dev.dynaferry.job.describe.Description.Finding;
import dev.dynaferry.job.describe.Description.Subject;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Counts the items that show a lock, an email address, or an expiry that will not take effect. */
final class Signs {
  private static final int MOST_NAMES = 20;
  private static final Scrub ADDRESSES = Scrub.of(List.of(Scrub.EMAIL));

  private static final Set<String> EXPIRY_NAMES =
      Set.of("ttl", "timetolive", "expires", "expiresat", "expireat", "expiry", "expiration");

  /** How many items show each subject, by attribute. */
  private final Map<Subject, Map<String, Long>> counts = new EnumMap<>(Subject.class);

  void add(Item item, Lens lens) {
    item.attributes()
        .forEach(
            (name, value) -> {
              if (name.equals(lens.timeToLive())) {
                lens.flawOfExpiry(value).ifPresent(flaw -> count(flaw, name));
              }
              if (value.type() == Type.N) {
                if (Lock.looksLikeOne(name, value) && !lens.key().names().contains(name)) {
                  count(Subject.LOCK, name);
                } else if (lens.timeToLiveIsOff()
                    && EXPIRY_NAMES.contains(name.replace("_", "").toLowerCase(Locale.ROOT))) {
                  count(Subject.TTL_OFF, name);
                }
              }
              if (hasAddress(name) || hasAddress(value)) {
                count(Subject.EMAIL, name);
              }
            });
  }

  private void count(Subject subject, String attribute) {
    Map<String, Long> names = counts.computeIfAbsent(subject, any -> new HashMap<>());
    if (attribute.length() <= KindProfile.LONGEST_NAME
        && (names.size() < MOST_NAMES || names.containsKey(attribute))) {
      names.merge(attribute, 1L, Long::sum);
    }
  }

  private static boolean hasAddress(String text) {
    return text.indexOf('@') >= 0 && ADDRESSES.findsIn(text);
  }

  private static boolean hasAddress(Value value) {
    if (value instanceof Value.MapOf map) {
      for (Map.Entry<String, Value> entry : map.entries().entrySet()) {
        if (hasAddress(entry.getKey()) || hasAddress(entry.getValue())) {
          return true;
        }
      }
      return false;
    }
    List<Value> members =
        value instanceof Value.ListOf list
            ? list.elements()
            : value instanceof Value.SetOf set ? set.members() : List.of();
    for (Value member : members) {
      if (hasAddress(member)) {
        return true;
      }
    }
    return value instanceof Value.Text text && hasAddress(text.text());
  }

  void addAll(Signs other) {
    other.counts.forEach(
        (subject, more) -> {
          Map<String, Long> names = counts.computeIfAbsent(subject, any -> new HashMap<>());
          more.forEach((name, items) -> names.merge(name, items, Long::sum));
        });
  }

  List<Finding> findings() {
    List<Finding> findings = new ArrayList<>();
    for (Subject subject : Subject.values()) {
      Rankings.commonestFirst(counts.getOrDefault(subject, Map.of())).entrySet().stream()
          .limit(MOST_NAMES)
          .forEach(each -> findings.add(new Finding(subject, each.getKey(), each.getValue())));
    }
    return findings;
  }
}
