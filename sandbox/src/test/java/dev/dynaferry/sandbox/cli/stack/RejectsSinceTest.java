package dev.dynaferry.sandbox.cli.stack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.sandbox.cli.AtTheCommandLine;
import dev.dynaferry.sandbox.server.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RejectsSinceTest extends AtTheCommandLine {
  private static final String RELEASED =
      "core/src/test/resources/format-1/bucket/sink/rejects/20260101T000000000Z-4770ba51/conflicts-00000000.jsonl";

  @ParameterizedTest
  @CsvSource({"45s, 0", "30m, 1", "2h, 2", "7d, 3", "2w, 4"})
  void anAgeSelectsEachRejectByItsOwnTime(String since, int expected) throws IOException {
    store(
        "queue/2020-01-01/sent-long-before.jsonl",
        Stream.of("P8D", "P6D", "PT100M", "PT10M")
            .map(
                age ->
                    "{\"raw\":\"x\",\"time\":\""
                        + Instant.now().minus(Duration.parse(age))
                        + "\"}\n")
            .collect(Collectors.joining()));

    assertThat(run("rejects sink --since " + since).exits(0).out().lines()).hasSize(expected);
    assertThat(run("rejects sink --json --since " + since).exits(0).count("rejected"))
        .isEqualTo(expected);
  }

  /** The stored reject is from just after midnight on 1 January 2026, UTC. */
  @ParameterizedTest
  @CsvSource({
    "2026-01-01, true",
    "2026-01-02, false",
    "2026-01-01T00:00:00Z, true",
    "2026-01-01T00:01, false",
    "2026-01-01T00:30+01:00, true",
    "2025-12-31T23:30:00-01:00, false"
  })
  void aDateOrATimeSelectsRejectsOfTheFirstRelease(String since, boolean listed)
      throws IOException {
    String released = Files.readString(Checkout.root().resolve(RELEASED));
    store("20260101T000000000Z-4770ba51/conflicts-00000000.jsonl", released);
    Files.setLastModifiedTime(
        rejects("20260101T000000000Z-4770ba51/conflicts-00000000.jsonl"),
        FileTime.from(Instant.parse("2026-01-01T00:00:01Z")));

    assertThat(run("rejects sink --since " + since).exits(0).out())
        .isEqualTo(listed ? released : "");
    assertThat(run("rejects sink").exits(0).out()).isEqualTo(released);
  }

  @Test
  void aLineThatHasLostItsTimeIsAsOldAsItsFile() throws IOException {
    store("send/new.jsonl", "edited lately\n");
    store("send/old.jsonl", "edited long ago\n");
    Files.setLastModifiedTime(
        rejects("send/old.jsonl"), FileTime.from(Instant.now().minus(Duration.ofDays(1))));

    assertThat(run("rejects sink --since 1h").exits(0).out()).isEqualTo("edited lately\n");
  }

  private void store(String name, String lines) throws IOException {
    Files.createDirectories(rejects(name).getParent());
    Files.writeString(rejects(name), lines);
  }

  private Path rejects(String name) {
    return folder.resolve(".dynaferry/sink/rejects").resolve(name);
  }
}
