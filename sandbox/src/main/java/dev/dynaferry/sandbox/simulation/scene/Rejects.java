package dev.dynaferry.sandbox.simulation.scene;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Items;
import dev.dynaferry.sandbox.simulation.cloud.Verdict;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Checks stored rejects: each that is due exactly once, and any other only if it is marked. */
public final class Rejects {
  private static final Pattern TAG = Pattern.compile(Items.MARKER + "-tag-\\d+");
  private static final Pattern EMAIL = Pattern.compile(Items.MARKER + "-mail-\\d+");

  private Rejects() {}

  /**
   * Checks the rejects in a folder, and gives how many there are.
   *
   * @param excused the labels of records whose fate is open
   * @param repeated whether any work may have been done twice, which alone excuses a marked reject
   */
  public static int check(
      Cloud cloud, String folder, List<String> due, Predicate<String> excused, boolean repeated) {
    Verdict verdict = cloud.verdict;
    List<String> lines = lines(cloud, folder);
    Set<String> seen = new HashSet<>();
    for (String line : lines) {
      String label = first(TAG, line).or(() -> first(EMAIL, line)).orElse(line);
      JsonNode reject = Json.read(line.getBytes(UTF_8), JsonNode.class, "a reject");
      verdict.require(
          reject.hasNonNull("reason") && reject.hasNonNull("position"),
          () -> "a reject is incomplete: " + line);
      verdict.require(seen.add(label), () -> "a record is rejected twice: " + line);
      boolean marked =
          (reject.path("may_have_applied").asBoolean() || line.contains("may not be read"))
              && repeated;
      verdict.require(
          due.contains(label) || excused.test(label) || marked,
          () -> "a sound record is rejected, and not marked: " + line);
    }
    for (String label : due) {
      verdict.require(
          seen.contains(label) || excused.test(label), () -> "the reject of " + label + " is lost");
    }
    return lines.size();
  }

  /** The id of the item that a reject is about, if it is a line of a plan. */
  public static String keyOf(String line) {
    return Json.read(line.getBytes(UTF_8), JsonNode.class, "a reject")
        .at("/record/Keys/id/S")
        .asText();
  }

  public static List<String> lines(Cloud cloud, String folder) {
    return cloud.bucket.list(folder).stream()
        .flatMap(
            file -> new String(cloud.bucket.read(file.path()).orElseThrow().bytes(), UTF_8).lines())
        .toList();
  }

  private static Optional<String> first(Pattern pattern, String line) {
    return pattern.matcher(line).results().findFirst().map(match -> match.group());
  }
}
