package dev.dynaferry.job.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.engine.Engine;
import dev.dynaferry.engine.EngineServices;
import dev.dynaferry.engine.LocalQueue;
import dev.dynaferry.engine.RunObserver;
import dev.dynaferry.engine.run.Run;
import dev.dynaferry.engine.run.RunReport;
import dev.dynaferry.fake.FakeHost;
import dev.dynaferry.fake.MaskKeys;
import dev.dynaferry.job.JobServices;
import dev.dynaferry.job.JobsOnFakes;
import dev.dynaferry.job.all.Jobs;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class InboxTest extends JobsOnFakes {
  private final FileStore bucket = stores.open("s3://bucket");
  private final Inbox inbox =
      new Inbox(target("partition_key: 'id:N', operation: PUT"), LoadSpec.HERE, bucket, stores);
  private final LocalQueue tasks = new LocalQueue();
  private final Engine engine =
      new Engine(
          "sink",
          new EngineServices(bucket, tasks, host, tuning, RunObserver.NONE),
          Jobs.stages(new JobServices(tables, stores, MaskKeys.FIXED)));

  /** A stored file, and what its event would say. */
  private record Upload(FileInfo file, String sequencer, Instant time) {}

  private Upload upload(String fileName, String json) {
    host.sleep(Duration.ofSeconds(10));
    String path = "inbox/sink/" + fileName;
    bucket.put(path, json.replace('\'', '"').getBytes(UTF_8));
    return new Upload(
        bucket.statVersion(path).orElseThrow(),
        Long.toHexString(host.now().toEpochMilli()),
        host.now());
  }

  private Optional<Run> announce(Upload upload) {
    Optional<Run> run = inbox.receive(upload.file(), upload.sequencer(), upload.time(), engine);
    tasks.drain(engine, host, 1);
    return run;
  }

  private RunReport loaded(Upload upload) {
    return engine.runs().report(announce(upload).orElseThrow());
  }

  private void sweepAfter(Duration wait) {
    host.sleep(wait);
    inbox.sweep(engine, host.now());
    tasks.drain(engine, host, 1);
  }

  private List<RunReport> reports() {
    return engine.runs().since(FakeHost.START).stream().map(engine.runs()::report).toList();
  }

  @Test
  void anUploadIsLoadedOnceHoweverOftenItIsAnnouncedOrSwept() {
    Upload upload = upload("a.jsonl", "{'id':1}");

    succeeded(loaded(upload));
    announce(upload);
    sweepAfter(Duration.ofMinutes(5));
    sweepAfter(Duration.ofMinutes(5));

    assertThat(stored()).containsExactly(item("{'id':1}"));
    assertThat(reports()).hasSize(1);
  }

  @Test
  void aResultIsLeftUnderASafeFormOfTheUploadsName() {
    Run run = announce(upload("new prices.jsonl", "{'id':1}")).orElseThrow();
    inbox.leaveResult(run, engine.runs().report(run));

    JsonNode result =
        bucket
            .readJson("sink/results/new_prices.jsonl." + run.id() + ".json", JsonNode.class)
            .orElseThrow();
    assertThat(result.get("upload").asText()).isEqualTo("inbox/sink/new prices.jsonl");
    assertThat(result.get("written").asInt()).isEqualTo(1);
  }

  @Test
  void aSubfoldersFilesWaitForItsReadyFile() {
    assertThat(announce(upload("batch/a.jsonl", "{'id':1}"))).isEmpty();
    assertThat(announce(upload("batch/b.jsonl", "{'id':2}"))).isEmpty();
    sweepAfter(Duration.ofMinutes(5));
    assertThat(reports()).isEmpty();

    assertThat(succeeded(loaded(upload("batch/_READY", ""))).counts().written()).isEqualTo(2);
  }

  @Test
  void aReadyFileOutsideASubfolderLeavesARefusedRun() {
    RunReport report = loaded(upload("_READY", ""));

    assertThat(report.isRefused()).isTrue();
    assertThat(report.error()).contains("belongs in a subfolder");
  }

  @Test
  void theSweepLoadsUnannouncedUploadsOldestFirst() {
    upload("b.jsonl", "{'id':1,'v':'old'}");
    upload("a.jsonl", "{'id':1,'v':'new'}");

    sweepAfter(Duration.ofMinutes(5));

    assertThat(reports()).hasSize(2).allMatch(report -> report.status() == RunStatus.SUCCEEDED);
    assertThat(stored()).containsExactly(item("{'id':1,'v':'new'}"));
  }

  @Test
  void theSweepLeavesUploadsOfMoreThanADayAgo() {
    upload("a.jsonl", "{'id':1}");
    sweepAfter(Duration.ofHours(25));
    assertThat(reports()).isEmpty();
  }

  @Test
  void anUnannouncedUploadDoesNotUndoANewerOne() {
    upload("old.jsonl", "{'id':1,'v':'old'}");
    succeeded(loaded(upload("new.jsonl", "{'id':1,'v':'new'}")));

    sweepAfter(Duration.ZERO);
    assertThat(reports()).as("its event may still come").hasSize(1);
    sweepAfter(Duration.ofMinutes(5));

    assertThat(reports())
        .filteredOn(RunReport::isRefused)
        .singleElement()
        .satisfies(report -> assertThat(report.error()).contains("never announced", "new.jsonl"));
    assertThat(stored()).containsExactly(item("{'id':1,'v':'new'}"));
  }

  private List<String> straysFor(String... targets) {
    return new StrayUploads(bucket, List.of(targets))
        .find(host.now()).stream().map(FileInfo::path).toList();
  }

  @Test
  void aFileInNoTargetsFolderIsAStrayForADayHoweverFullTheInboxesAre() {
    List<String> strays =
        List.of("inbox/Sink/a.csv", "inbox/a.csv", "inbox/sink-2/b/a.csv", "inbox/snik/a.csv");
    strays.forEach(path -> bucket.put(path, new byte[1]));
    IntStream.range(0, 2500).forEach(i -> bucket.put("inbox/sink/" + i + ".csv", new byte[1]));

    assertThat(straysFor("sink")).isEqualTo(strays);
    host.sleep(Duration.ofHours(25));
    assertThat(straysFor("sink")).isEmpty();
  }

  @Test
  void anotherStacksInboxHasStraysOnlyOnceNothingSweepsIt() {
    upload("a.jsonl", "{'id':1}");
    sweepAfter(Duration.ofMinutes(5));
    upload("not-ready/b.jsonl", "{'id':2}");
    assertThat(straysFor("other")).isEmpty();

    upload("c.jsonl", "{'id':3}");
    assertThat(straysFor("other")).containsExactly("inbox/sink/c.jsonl");
  }
}
