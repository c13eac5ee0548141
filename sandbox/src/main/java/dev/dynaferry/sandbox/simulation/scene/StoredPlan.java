package dev.dynaferry.sandbox.simulation.scene;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.item.Item;
import dev.dynaferry.sandbox.simulation.cloud.Cloud;
import dev.dynaferry.sandbox.simulation.cloud.Items;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** A run's stored plan, read without the product's own reader. */
record StoredPlan(List<Line> lines) {
  /** An image that is left out has no attributes. */
  record Line(String id, Item before, Item after) {}

  static StoredPlan of(Cloud cloud, String owner, String run) {
    return new StoredPlan(
        cloud.bucket.list(owner + "/plans/" + run + "/").stream()
            .flatMap(file -> text(cloud.bucket.read(file.path()).orElseThrow().bytes()).lines())
            .map(line -> Json.read(line.getBytes(UTF_8), JsonNode.class, "a plan"))
            .map(
                line ->
                    new Line(
                        Items.idOf(image(line, "Keys")),
                        image(line, "OldImage"),
                        image(line, "NewImage")))
            .toList());
  }

  private static String text(byte[] gzip) {
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(gzip))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Item image(JsonNode line, String field) {
    return Item.parse(line.has(field) ? line.get(field).toString() : "{}");
  }

  Stream<Line> of(String id) {
    return lines.stream().filter(line -> line.id().equals(id));
  }
}
