package dev.dynaferry.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.item.InvalidRecord;
import dev.dynaferry.item.ItemLimits;
import dev.dynaferry.item.PlanLine;
import dev.dynaferry.item.TypedJson;
import dev.dynaferry.item.Value;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A line of a plan as a report shows it: its key and its first differences, in DynamoDB JSON. A
 * difference inside a map or a list is shown at its own path, and a long value by its size.
 */
public final class LineSample {
  private static final int DIFFERENCES_SHOWN = 10;
  private static final int BYTES_SHOWN = 200;
  private static final Pattern PLAIN_NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]{0,99}");

  private final ArrayNode shown;
  private int more;

  private LineSample(ArrayNode shown) {
    this.shown = shown;
  }

  public static JsonNode of(PlanLine line) {
    ObjectNode sample = Json.object().put("kind", line.kind().label());
    sample.set("key", Json.read(line.key().json(), JsonNode.class, "a key"));
    LineSample differences = new LineSample(sample.putArray("attributes"));
    List<String> names = line.differingWithKey();
    return line.whileParsed(
        (before, after) -> {
          names.forEach(name -> differences.add(step(name), before.get(name), after.get(name)));
          return differences.more == 0 ? sample : sample.put("more", differences.more);
        });
  }

  private void add(String path, @Nullable Value before, @Nullable Value after) {
    if (Objects.equals(before, after)) {
      return;
    }
    if (before instanceof Value.MapOf old && after instanceof Value.MapOf wanted) {
      Stream.concat(old.entries().keySet().stream(), wanted.entries().keySet().stream())
          .distinct()
          .forEach(
              name ->
                  add(
                      path + "." + step(name),
                      old.entries().get(name),
                      wanted.entries().get(name)));
    } else if (before instanceof Value.ListOf old
        && after instanceof Value.ListOf wanted
        && old.elements().size() == wanted.elements().size()) {
      for (int i = 0; i < old.elements().size(); i++) {
        add(path + "[" + i + "]", old.elements().get(i), wanted.elements().get(i));
      }
    } else if (shown.size() == DIFFERENCES_SHOWN) {
      more++;
    } else {
      ObjectNode difference = shown.addObject().put("path", path);
      if (before != null) {
        difference.set("old", value(before));
      }
      if (after != null) {
        difference.set("new", value(after));
      }
    }
  }

  private static String step(String name) {
    return PLAIN_NAME.matcher(name).matches() ? name : Json.text(InvalidRecord.shortened(name));
  }

  private static JsonNode value(Value value) {
    long size = ItemLimits.size(value);
    return size <= BYTES_SHOWN
        ? Json.read(TypedJson.text(value).getBytes(UTF_8), JsonNode.class, "a value")
        : Json.object().put("type", value.type().name()).put("bytes", size);
  }
}
