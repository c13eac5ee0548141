package dev.dynaferry.fake;

import dev.dynaferry.job.load.input.Content;
import dev.dynaferry.sink.snapshot.Catalog;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The tables of one dataset, in memory. */
public final class FakeCatalog implements Catalog {
  private final Map<String, Content> tables = new HashMap<>();

  public synchronized Optional<Content> table(String part) {
    return Optional.ofNullable(tables.get(part));
  }

  @Override
  public synchronized void point(Name name, Content content) {
    tables.merge(
        name.part(), content, (shown, next) -> shown.time().isAfter(next.time()) ? shown : next);
  }

  @Override
  public synchronized void empty(
      Name name, String location, @Nullable String metadata, Instant time) {
    table(name.part())
        .ifPresent(
            shown ->
                point(name, new Content(shown.run(), time, shown.schema(), location, metadata)));
  }

  @Override
  public synchronized void follow(Name name, String metadata) {
    table(name.part())
        .filter(shown -> shown.metadata() != null)
        .ifPresent(
            shown ->
                point(
                    name,
                    new Content(
                        shown.run(), shown.time(), shown.schema(), shown.location(), metadata)));
  }
}
