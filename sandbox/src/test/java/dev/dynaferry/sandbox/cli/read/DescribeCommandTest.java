package dev.dynaferry.sandbox.cli.read;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import dev.dynaferry.sandbox.cli.AtTheCommandLine;
import dev.dynaferry.table.Connection;
import dev.dynaferry.table.TableSettings;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DescribeCommandTest extends AtTheCommandLine {
  /** All that a shell, an expression, a list of names or a terminal could take for its own. */
  private static final String ODD = "-it's \"$(touch x)\", `a`; \\ ! -- é\n\u001b[31m";

  private void create(String name, String key, List<Item> items) {
    run("load " + file(items) + " --table=" + name + " " + key).exits(0);
  }

  /** Has bash split a printed command, and runs those words. */
  private Result runAsPrinted(String command) throws IOException, InterruptedException {
    write("command.sh", "dynaferry() { printf '%s\\0' \"$@\"; }\n" + command);
    return run(List.of(finish(start(List.of("bash"), "command.sh")).exits(0).out().split("\0")));
  }

  @Test
  void everyCommandThatItPrintsWorksWhateverTheNames() throws IOException, InterruptedException {
    String name = "-" + table;
    String expiry = "end" + ODD;
    long now = Instant.now().getEpochSecond();
    List<Item> items = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      Map<String, Value> attributes = new HashMap<>();
      attributes.put("and", new Value.Text(ODD + i % 5));
      attributes.put("sort key", new Value.Text((i < 9 ? "ORDER#" : "USER#") + i));
      attributes.put(ODD, i == 1 ? new Value.Text("ada@example.org") : Value.Num.of(i));
      attributes.put("version", Value.Num.of(1));
      attributes.put(
          expiry,
          i == 9
              ? new Value.Bool(true)
              : Value.Num.of(i == 10 ? 5 : i == 11 ? now * 1000 : now + 999));
      items.add(Item.of(attributes));
    }
    create(name, "--partition-key and:S --sort-key `sort key:S`", items);
    aws.open(Connection.OWN, name).finishSettings(TableSettings.ofTimeToLive(expiry));
    String endpoint = environment.put("AWS_ENDPOINT_URL", "http://127.0.0.1:9");

    String text =
        run("describe --endpoint-url " + endpoint + " -- " + name, "", true).exits(0).out();

    assertThat(text).contains("ORDER#<number>", "█", "(a guess").doesNotContain("\u001b");
    List<Result> results = new ArrayList<>();
    for (String line : text.lines().filter(each -> each.startsWith("  dynaferry ")).toList()) {

      results.add(runAsPrinted(line).exits(0));
      assertThat(results.get(results.size() - 1).err()).as(line).doesNotContain("Warning");
    }
    assertThat(results.subList(0, 5))
        .extracting(head -> head.out().lines().count())
        .containsExactly(5L, 3L, 1L, 1L, 1L);
    assertThat(results.get(2).out()).contains("ada@example.org");
    assertThat(results.get(5).out()).contains("USER#11").doesNotContain("ORDER#");
    assertThat(text).contains("--split-by");
    assertThat(folder.resolve("snapshots")).isNotEmptyDirectory();
    assertThat(folder.resolve("masked")).isNotEmptyDirectory();
    assertThat(folder.resolve("x")).doesNotExist();
    environment.put("AWS_ENDPOINT_URL", endpoint);
    assertHolds(name, items);
  }

  @Test
  void jsonHasTheFiguresAndOnlyATerminalGetsBars() throws IOException, InterruptedException {
    create(
        table,
        "--partition-key id:N",
        items(
            "{'id':1,'n':1,'x':1}",
            "{'id':2,'n':1,'x':'a'}",
            "{'id':3,'n':2}",
            "{'id':4,'y':1}",
            "{'id':5,'y':'b'}"));

    JsonNode json = run("describe --all --json --by n " + table).exits(0).json();

    assertThat(json.get("sampled").asBoolean()).isFalse();
    assertThat(json.at("/size/items").asInt()).isEqualTo(5);
    assertThat(json.at("/settings/key").asText()).isEqualTo("id:N");
    assertThat(json.at("/kinds/0/attributes/2/types")).hasToString("{\"S\":1,\"N\":1}");
    assertThat(json.at("/largest_items/0/key/id").isNumber()).isTrue();
    assertThat(runAsPrinted(json.at("/commands/1/command").asText()).exits(0).out())
        .startsWith("{\"id\":1,")
        .hasLineCount(1);
    runAsPrinted(json.at("/commands/2/command").asText()).exits(0);
    assertThat(json.at("/commands/2/command").asText()).endsWith("--split-by 'to_string(n)'");
    assertThat(run("describe " + table).exits(0).out())
        .contains("5 items", "from every item")
        .doesNotContain("█");
    assertThat(run("describe --by floor(x) " + table).exits(0).out()).doesNotContain("--split-by");
    assertThat(run("describe Missing" + table).exits(2).err()).contains("Cannot find table");
  }
}
