package dev.dynaferry.sandbox.deployed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.SystemHost;
import dev.dynaferry.item.Operation;
import dev.dynaferry.report.RunStatus;
import dev.dynaferry.source.file.workbook.Workbooks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InboxTest extends OnTheTemplate {
  @Test
  void twoFilesUploadedAtOnceLoadOneAfterTheOther() {
    deploy();

    SystemHost.INSTANCE.runAll(
        List.<Runnable>of(
            () -> user.upload("incoming", "a.jsonl", file(Operation.PUT, items(0, 200, 1))),
            () -> user.upload("incoming", "b.jsonl", file(Operation.PUT, items(100, 300, 2)))),
        2);
    stack.awaitIdle();

    assertRuns("incoming", RunStatus.SUCCEEDED, RunStatus.SUCCEEDED);
    List<String> stages =
        logged("stage started").stream().map(line -> line.path("run").asText()).toList();
    String first = stages.get(0);
    assertThat(stages.subList(0, stages.lastIndexOf(first))).containsOnly(first);
    boolean aWasFirst = user.results("incoming").get(0).path("run").asText().equals(first);
    int boundary = aWasFirst ? 100 : 200;
    assertHolds(SOURCE, both(items(0, boundary, 1), items(boundary, 300, 2)));
  }

  @Test
  void eachUploadOfARepeatedNameLoadsItsOwnVersion() {
    deploy();
    String name = "März orders + more (1).jsonl";
    stack.pause("IncomingLoader");

    user.upload("incoming", name, file(Operation.PUT, items(0, 20, 1)));
    stack.awaitIdle();
    user.upload("incoming", name, file(Operation.PUT, items(10, 40, 2)));
    stack.awaitIdle();
    stack.resume("IncomingLoader");
    stack.awaitIdle();

    assertThat(user.results("incoming"))
        .extracting(
            result -> result.path("upload").asText(), result -> result.path("written").asInt())
        .containsExactlyInAnyOrder(
            tuple("inbox/incoming/" + name, 20), tuple("inbox/incoming/" + name, 30));
    assertHolds(SOURCE, both(items(0, 10, 1), items(10, 40, 2)));
  }

  @Test
  void aSubfolderLoadsAsOneRunWhenItIsReady() {
    deploy();
    user.upload("incoming", "monday/1.jsonl", file(Operation.PUT, items(0, 20, 1)));
    user.upload("incoming", "monday/2.jsonl", file(Operation.PUT, items(10, 30, 2)));
    stack.awaitIdle();
    assertRuns("incoming");

    user.upload("incoming", "monday/_READY", "");
    stack.awaitIdle();

    assertThat(onlyResult("incoming").path("read").asInt()).isEqualTo(40);
    assertHolds(SOURCE, both(items(0, 10, 1), items(10, 30, 2)));
  }

  @Test
  void aWorkbookIsLoaded(@TempDir Path folder) throws IOException {
    deploy();
    Path workbook =
        new Workbooks()
            .sheet("Orders", List.of(List.of("id", "fme_db_operation"), List.of(7, "PUT")))
            .write(folder.resolve("a.xlsx"));

    user.bucket().put("inbox/incoming/orders.xlsx", Files.readAllBytes(workbook));
    stack.awaitIdle();

    assertThat(onlyResult("incoming").path("written").asInt()).isOne();
  }

  @Test
  void aDamagedWorkbookIsRefusedInItsResultFile() {
    deploy();

    user.upload("incoming", "orders.xlsx", "PK\u0003\u0004");
    stack.awaitIdle();

    JsonNode result = onlyResult("incoming");
    assertThat(result.path("status").asText()).isEqualTo("failed");
    assertThat(result.path("error").asText()).contains("orders.xlsx", "CSV");
    assertThat(metric("incoming", "RunsFailed")).isEqualTo(1);
    assertThat(user.table(SOURCE).describe()).isEmpty();
  }

  @Test
  void anUploadCannotRemoveMoreThanMaxDeletes() {
    deploy();
    user.createTable(COPY, KEY, items(0, 20, 1));

    user.upload("emptied", "cut-short.jsonl", file(Operation.PUT, items(0, 9, 2)));
    stack.awaitIdle();

    assertThat(onlyResult("emptied").path("error").asText())
        .contains("11 of its 20", "max_deletes");
    assertHolds(COPY, items(0, 20, 1));
  }

  private JsonNode onlyResult(String target) {
    List<JsonNode> results = user.results(target);
    assertThat(results).hasSize(1);
    return results.get(0);
  }
}
