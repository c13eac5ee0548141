package dev.dynaferry.sandbox.demo;

import com.google.errorprone.annotations.FormatMethod;
import dev.dynaferry.item.Item;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** What the demo prints: numbered parts, each with its facts and checks. */
final class Account {
  private final PrintWriter out;
  private final long start = System.nanoTime();
  private int parts;
  private int checks;
  private int differences;

  Account(PrintWriter out) {
    this.out = out;
  }

  void begin(String title) {
    if (parts > 0) {
      out.println();
    }
    out.println(++parts + ". " + title);
  }

  @FormatMethod
  void fact(String format, Object... values) {
    out.println("       " + String.format(Locale.ROOT, format, values));
  }

  /** Checks that a place holds each of the model's items once, and nothing else. */
  void compare(String place, Collection<Item> model, List<Item> found) {
    Set<Item> missing = new HashSet<>(model);
    List<Item> unexpected = new ArrayList<>();
    for (Item item : found) {
      if (!missing.remove(item)) {
        unexpected.add(item);
      }
    }
    if (missing.isEmpty() && unexpected.isEmpty()) {
      note(true, String.format(Locale.ROOT, "%s equals the model: %,d items", place, found.size()));
      return;
    }
    note(
        false,
        place
            + " differs from the model: "
            + missing.size()
            + " missing, "
            + unexpected.size()
            + " unexpected");
    missing.stream().limit(2).forEach(item -> fact("missing:    %s", item));
    unexpected.stream().limit(2).forEach(item -> fact("unexpected: %s", item));
  }

  /** Checks a measured number, and prints it before what it counts. */
  void count(long found, String what, long expected) {
    String measured = String.format(Locale.ROOT, "%,d %s", found, what);
    note(
        found == expected,
        found == expected ? measured : measured + ", but the model has " + expected);
  }

  boolean hasDifferences() {
    return differences > 0;
  }

  /** Prints the verdict, and gives the exit code. */
  int end() {
    double seconds = (System.nanoTime() - start) / 1e9;
    out.println();
    out.println(
        hasDifferences()
            ? differences + " of " + checks + " checks FAILED."
            : String.format(Locale.ROOT, "All %d checks passed, in %.1f s.", checks, seconds));
    return hasDifferences() ? 1 : 0;
  }

  void postscript(String line) {
    out.println(line);
  }

  private void note(boolean holds, String line) {
    checks++;
    differences += holds ? 0 : 1;
    out.println((holds ? "   ok  " : " FAIL  ") + line);
  }
}
