package dev.dynaferry.sandbox.cli.read;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dynaferry.base.Json;
import dev.dynaferry.sandbox.cli.AtTheCommandLine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Exports whose transform gives the items other keys. */
class ComputedKeysTest extends AtTheCommandLine {
  private final String other = newName();
  private final String export = "export " + table + " --json ";
  private final String load = "load out/" + table + " --table " + other;

  @BeforeEach
  void fillTheTable() {
    fill(
        table,
        items(
            "{'id':'secret-a-01','tenant':'acme','n':1}",
            "{'id':'secret-b-01','tenant':'acme','n':2}",
            "{'id':'secret-c-02','tenant':'other','n':3}"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--to out --set `id = tenant`",
        "--to out --set `id = mask(id, 2)`",
        "--to out --rename id=code --set `code = tenant`",
        "--to out --rename tenant=id --scan-kwargs {\"ProjectionExpression\":\"tenant\"}",
        "--to out --set `id = tenant` --unique-keys n",
        "--to out.jsonl --set `id = tenant`"
      })
  void twoItemsWithOneKeyAreNotPublished(String flags) {
    Result refused = run(export + flags).exits(2);

    assertThat(refused.text("error")).contains("several items the key");
    assertThat(refused.out() + refused.err()).doesNotContain("secret");
    assertThat(folder.resolve("out/" + table + "/latest.json")).doesNotExist();
    assertThat(folder.resolve("out.jsonl")).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "tenant"})
  void uniqueKeysSaysHowToMergeThem(String unique) {
    run(export + "--to out --set `id = tenant` --latest-by n --unique-keys " + unique).exits(0);
    run(load).exits(0);
    assertHolds(
        other,
        items("{'id':'acme','tenant':'acme','n':2}", "{'id':'other','tenant':'other','n':3}"));
  }

  @Test
  void keysThatStayDistinctArePublished() {
    run(export + "--to out --set `id = hash(id)`").exits(0);
    assertThat(run(load + " --json").exits(0).count("written")).isEqualTo(3);
  }

  @Test
  void aStoredSnapshotThatHasAKeyTwiceIsNotLoaded() throws IOException {
    run(export + "--to out").exits(0);
    Path latest = folder.resolve("out/" + table + "/latest.json");
    String keyedByTenant =
        Json.read(Files.readAllBytes(latest), JsonNode.class, "latest.json")
            .<ObjectNode>require()
            .without("provenance")
            .toString()
            .replaceFirst("(\"partition_key\":.{0,10}?\")id", "$1tenant");
    Files.writeString(latest, keyedByTenant);

    assertThat(run(load).exits(2).err()).contains("would have the key of another");
    assertThat(exists(other)).isFalse();
  }
}
