package dev.dynaferry.migration.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.base.Digests;
import dev.dynaferry.base.Failure;
import dev.dynaferry.store.FolderStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MigrationFolderTest {
  private static final String RAISE =
      "steps:\n  - update:\n      where: kind = 'order'\n      set: [n = n + 1]\n";

  @TempDir Path folder;

  private void write(String name, String text) throws IOException {
    Files.writeString(folder.resolve(name), text);
  }

  private List<Migration> read() {
    return MigrationFolder.read(folder, root -> new FolderStore(Path.of(root)));
  }

  private String checksumOf(String text) throws IOException {
    write("1.yaml", text);
    return read().get(0).checksum();
  }

  @Test
  void tellsEveryProblemWithItsFileAndLine() throws IOException {
    write(
        "0001-keys.yaml",
        """
        descripton: A slip
        steps:
          - update:
              were: kind = 'order'
              set: [n = 1]
          - delete:
              max_deletes: 5
              where: kind = = 'order'
          - load:
              operation: PUT
              file: absent.csv
          - upsert: {}
          - expect: {where: n = 1, count: some}
          - update: {set: "tier = lookup('tiers', id, 'tier')"}
          - load: {file: rows.csv, table_handling: DROP_AND_CREATE}
          - add_index: {name: by-n}
          - delete: {}
        """);
    write("rows.csv", "id\na\n");
    write("1-again.yml", RAISE);
    write("0002-broken.yaml", "steps:\n  - update: [\n");
    write("0003-empty.yaml", "# Nothing yet\n");
    write("notes.yaml", RAISE);

    assertThatThrownBy(this::read)
        .isInstanceOfSatisfying(
            Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.BAD_INPUT))
        .hasMessageContainingAll(
            "14 problems",
            "0001-keys.yaml, line 1: unknown key \"descripton\"; did you mean",
            "0001-keys.yaml, line 4: unknown key \"were\"",
            "0001-keys.yaml, line 8: where ",
            "0001-keys.yaml, line 11: Cannot ",
            "0001-keys.yaml, line 12: unknown key \"upsert\"",
            "0001-keys.yaml, line 13: count ",
            "0001-keys.yaml, line 14: the lookup \"tiers\" is not defined",
            "0001-keys.yaml, line 15: table_handling cannot be DROP_AND_CREATE",
            "0001-keys.yaml, line 16: indexes ",
            "0001-keys.yaml, line 17: delete needs where",
            "1-again.yml: it has the same number as 0001-keys.yaml",
            "0002-broken.yaml, line 3: it is not valid YAML",
            "0003-empty.yaml, line 1: it needs steps",
            "notes.yaml: its name must start with a number");
  }

  @Test
  void ordersByNumberAndPassesOverOtherFiles() throws IOException {
    for (String name : List.of("10-later.yaml", "9_earlier.YML", ".#9_earlier.yaml", "README.md")) {
      write(name, RAISE);
    }
    assertThat(read()).extracting(Migration::version).containsExactly("9", "10");
  }

  /** The history holds it, so it must never change. */
  @Test
  void theChecksumCoversWhatAStepDoesAndNothingElse() throws IOException {
    String plain = checksumOf(RAISE);
    assertThat(plain)
        .isEqualTo(
            Digests.hex(Digests.hex("update{\"set\":\"n = n + 1\",\"where\":\"kind = 'order'\"}")));
    assertThat(
            checksumOf(
                "\uFEFFdescription: New words\r\nmax_write_units: 5\r\nsteps: # Why\r\n- update: {set: 'n = n + 1', accept: global-table, where: \"kind = 'order'\"}\r\n"))
        .isEqualTo(plain);
    assertThat(checksumOf(RAISE.replace("+ 1", "+ 2"))).isNotEqualTo(plain);
    assertThat(checksumOf("lock_attribute: version\n" + RAISE)).isNotEqualTo(plain);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "steps: [load: {file: rows.csv}]",
        "{lookups: {rows: {from: rows.csv, by: id}}, steps: [delete: {where: \"lookup('rows', id)\"}]}"
      })
  void theChecksumCoversAFileButNotItsLineEndings(String migration) throws IOException {
    write("rows.csv", "id\na\n");
    String first = checksumOf(migration);
    write("rows.csv", "id\r\na\r\n");
    assertThat(checksumOf(migration)).isEqualTo(first);
    write("rows.csv", "id\nb\n");
    assertThat(checksumOf(migration)).isNotEqualTo(first);
  }

  @Test
  void aLookupTakesTheKeysForReadingFilesAndTheChecksumCoversThem() throws IOException {
    write("rows.csv", "a\n");
    String migration =
        "{lookups: {rows: {from: rows.csv, by: id%s}}, steps: [delete: {where: \"lookup('rows', id)\"}]}";

    assertThat(checksumOf(migration.formatted(", header: [id]")))
        .isNotEqualTo(checksumOf(migration.formatted("")));
    assertThatThrownBy(() -> checksumOf(migration.formatted(", quoting: odd")))
        .hasMessageContainingAll("the lookup rows", "quoting", "backslash");
  }
}
