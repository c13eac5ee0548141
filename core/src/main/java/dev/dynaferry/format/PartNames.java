package dev.dynaferry.format;

import dev.dynaferry.base.Digests;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gives the values of {@code split_by} names that any file system, and Glue, take and tell apart. A
 * name stays its value's for good, also while no item has that value.
 */
public final class PartNames {
  /** The part of the items that have no value. No other name starts with an underscore. */
  public static final String OTHER = "_other";

  private static final int MAX_LENGTH = 48;
  private static final int DIGEST_LENGTH = 16;
  private static final int SUFFIX_LENGTH = 8;

  /** A folder of Iceberg's, and what Windows takes for devices. */
  private static final Pattern RESERVED = Pattern.compile("metadata|con|prn|aux|nul|(com|lpt)\\d");

  private PartNames() {}

  /** All names that are taken once a snapshot is published, each with a digest of its value. */
  public static SortedMap<String, String> takenBy(@Nullable Manifest snapshot) {
    SortedMap<String, String> taken = new TreeMap<>();
    if (snapshot != null) {
      taken.putAll(snapshot.formerParts());
      if (snapshot.parts() != null) {
        snapshot.parts().forEach(part -> taken.put(part.name(), digest(part.value())));
      }
    }
    return taken;
  }

  /** The values of the parts that follow a snapshot, by their names. */
  public static SortedMap<String, String> after(
      @Nullable Manifest previous, Collection<String> values) {
    Map<String, String> taken = takenBy(previous);
    Map<String, String> byDigest = new HashMap<>();
    taken.forEach((name, digest) -> byDigest.put(digest, name));
    SortedMap<String, String> named = new TreeMap<>();
    // Values that need no change go first, so that no other displaces one.
    Comparator<String> order =
        Comparator.comparing((String value) -> !plain(value).equals(value))
            .thenComparing(Comparator.naturalOrder());
    for (String value : values.stream().sorted(order).toList()) {
      String digest = digest(value);
      String name = byDigest.containsKey(digest) ? byDigest.get(digest) : freeName(value, taken);
      taken.put(name, digest);
      named.put(name, value);
    }
    return named;
  }

  private static String freeName(String value, Map<String, String> taken) {
    if (value.isEmpty()) {
      return OTHER;
    }
    String plain = plain(value);
    String name = plain;
    for (int tries = 0;
        name.isEmpty() || RESERVED.matcher(name).matches() || taken.containsKey(name);
        tries++) {
      name =
          (plain.isEmpty() ? "part" : plain)
              + "_"
              + digest(value + "_".repeat(tries)).substring(0, SUFFIX_LENGTH);
    }
    return name;
  }

  private static String plain(String value) {
    String words = value.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", " ").strip();
    return words.substring(0, Math.min(words.length(), MAX_LENGTH)).strip().replace(' ', '_');
  }

  private static String digest(String value) {
    return Digests.hex(value).substring(0, DIGEST_LENGTH);
  }
}
