package dev.dynaferry.sandbox.deployed;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Operation;
import dev.dynaferry.report.RunStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Uploads whose events are lost, late or out of order. */
class MissedUploadsTest extends OnTheTemplate {
  private static final String TARGET = "incoming";

  @Test
  void theSweepLoadsWhatHasNoRunOnceAndInOrder() throws IOException {
    deploy();
    JsonNode late = uploadUnheard("b.jsonl", items(0, 20, 1), Duration.ofHours(3));
    uploadUnheard("a/1.jsonl", items(10, 30, 2), Duration.ofHours(2));
    uploadUnheard("a/_READY", List.of(), Duration.ofHours(2));
    uploadUnheard("not-ready/1.jsonl", items(40, 50, 1), Duration.ofHours(1));
    uploadUnheard("long-ago.jsonl", items(50, 60, 1), Duration.ofHours(25));

    sweep();
    sweep();
    deliver(late);

    assertRuns(TARGET, RunStatus.SUCCEEDED, RunStatus.SUCCEEDED);
    assertHolds(SOURCE, both(items(0, 10, 1), items(10, 30, 2)));
  }

  @Test
  void theSweepLeavesALoadedFileAloneButNotItsNextVersion() throws IOException {
    deploy();
    user.upload(TARGET, "a.jsonl", file(Operation.PUT, items(0, 5, 1)));
    stack.awaitIdle();
    sweep();
    assertRuns(TARGET, RunStatus.SUCCEEDED);

    uploadUnheard("a.jsonl", items(0, 5, 2), Duration.ZERO);
    sweep();

    assertRuns(TARGET, RunStatus.SUCCEEDED, RunStatus.SUCCEEDED);
    assertHolds(SOURCE, items(0, 5, 2));
  }

  @Test
  void aMissedFileThatIsOlderThanALoadedOneIsReportedAndNotLoaded() throws IOException {
    deploy();
    uploadUnheard("monday.jsonl", items(0, 5, 1), Duration.ofHours(1));
    user.upload(TARGET, "tuesday.jsonl", file(Operation.PUT, items(0, 5, 2)));
    stack.awaitIdle();

    sweep();
    sweep();

    assertRuns(TARGET, RunStatus.FAILED, RunStatus.SUCCEEDED);
    assertThat(user.results(TARGET).get(0).path("error").asText())
        .contains("monday.jsonl", "tuesday.jsonl");
    assertThat(metric(TARGET, "RunsFailed")).isEqualTo(1);
    assertHolds(SOURCE, items(0, 5, 2));
  }

  @Test
  void ofVersionsWhoseEventsArriveReversedNoOlderOneFollowsANewer() throws IOException {
    deploy();
    JsonNode first = uploadUnheard("a.jsonl", items(0, 5, 1), Duration.ZERO);
    JsonNode second = uploadUnheard("a.jsonl", items(0, 5, 2), Duration.ZERO);
    JsonNode third = uploadUnheard("a.jsonl", items(0, 5, 3), Duration.ZERO);
    uploadUnheard("a.jsonl", items(0, 5, 4), Duration.ZERO);

    deliver(second);
    deliver(first);
    assertHolds(SOURCE, items(0, 5, 2));
    sweep();
    deliver(third);

    assertHolds(SOURCE, items(0, 5, 4));
    assertThat(user.results(TARGET))
        .filteredOn(result -> result.path("error").asText().contains("newer version"))
        .hasSize(2);
  }

  /** Uploads a file as if some time ago, and gives the event that nobody got. */
  private JsonNode uploadUnheard(String name, List<Item> items, Duration ago) throws IOException {
    JsonNode event =
        stack
            .aws()
            .gateway()
            .events()
            .withholdUploads(() -> user.upload(TARGET, name, file(Operation.PUT, items)))
            .get(0);
    Files.setLastModifiedTime(
        stack.bucketFolder().resolve("inbox/" + TARGET + "/" + name),
        FileTime.from(Instant.now().minus(ago)));
    return event;
  }

  private void sweep() {
    stack.sweep(TARGET);
    stack.awaitIdle();
  }

  private void deliver(JsonNode event) {
    stack.invoke("IncomingPlanner", event.toString());
    stack.awaitIdle();
  }
}
