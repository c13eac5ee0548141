package dev.dynaferry.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.base.Json;
import dev.dynaferry.config.syntax.Setting;
import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import dev.dynaferry.table.Capacity;
import dev.dynaferry.table.Index;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Replacing some of a target's keys, by other keys or by flags. */
class TargetOverlayTest {
  private static final List<String> ODD_NAMES =
      List.of(
          "null",
          "~",
          "no",
          "00501",
          "a,b",
          "a:b",
          "id:S",
          "a=b",
          "#x",
          "two words",
          "Größe",
          "😀",
          "[a]",
          "{a: b}",
          "\"",
          "a\nb",
          "${Token[TOKEN.1]}");
  private static final Config CONFIG =
      Config.parse(
          """
          targets:
            - {name: in, table: Orders, operation: UPDATE, partition_key: id:S, sort_key: at:N, batch_size: 5}
          """,
          "c.yaml");
  private static final TargetConfig TARGET = CONFIG.target("in");

  @Test
  void replacingNothingGivesTheSameTarget() {
    Set<String> covered = new HashSet<>();
    for (int seed = 0; seed < 500; seed++) {
      Map<String, Object> keys = randomKeys(new Random(seed));
      covered.addAll(keys.keySet());
      TargetConfig target = TargetConfig.of(keys);
      TargetConfig stored = Json.read(Json.bytes(target), TargetConfig.class, "test");
      assertThat(
              List.of(
                  target.with(Map.of()),
                  stored.withFlags(Map.of()),
                  target.withTable(target.table())))
          .as("seed %d", seed)
          .containsOnly(target);
    }
    assertThat(covered)
        .containsExactlyInAnyOrderElementsOf(Settings.target().stream().map(Setting::key).toList());
  }

  @Test
  void replacingEveryKeyLeavesNothingOfTheOldTarget() {
    for (int seed = 0; seed < 500; seed++) {
      Random random = new Random(seed);
      TargetConfig old = TargetConfig.of(randomKeys(random));
      Map<String, Object> keys = randomKeys(random);
      TargetConfig expected = TargetConfig.of(keys);
      Settings.target().forEach(setting -> keys.putIfAbsent(setting.key(), null));
      assertThat(old.with(keys)).as("seed %d", seed).isEqualTo(expected);
    }
  }

  @Test
  void flagsReplaceKeysAsTheyDoInAConfig() {
    Map<String, List<String>> flags =
        Map.of(
            "--partition-key",
            List.of("sku:N"),
            "--gsi",
            List.of("by-a=a:S"),
            "--column",
            List.of("zip:S"));
    assertThat(TARGET.withFlags(flags)).isEqualTo(CONFIG.target("in", flags));
    assertThat(TARGET.withFlags(flags).key()).hasToString("sku:N, at:N");
  }

  @Test
  void checksTheResultAsAWhole() {
    assertThatThrownBy(() -> TARGET.with(Map.of("table_handling", TableHandling.DROP_AND_CREATE)))
        .hasMessageContaining("operation cannot be UPDATE with DROP_AND_CREATE");
    assertThatThrownBy(() -> TARGET.with(Collections.singletonMap("partition_key", null)))
        .hasMessageContaining("sort_key needs partition_key");
    assertThatThrownBy(() -> TARGET.withFlags(Map.of("--batch-size", List.of("26"))))
        .hasMessageContaining("--batch-size must be a whole number from 1 to 25");
  }

  @Test
  void keepsPartsOfATableThatAConfigCannotSpell() {
    KeyAttribute padded = new KeyAttribute(" id ", Type.S);
    Index index =
        new Index(
            "by-id",
            Index.Scope.GLOBAL,
            List.of(padded),
            List.of(),
            Index.Projection.ALL,
            List.of(),
            new Capacity(7, 9));
    TargetConfig target =
        TARGET
            .with(
                Map.of(
                    "partition_key",
                    padded,
                    "indexes",
                    List.of(index),
                    "read_capacity",
                    1,
                    "write_capacity",
                    2))
            .withFlags(Map.of());
    assertThat(target.key()).isEqualTo(new KeySchema(padded, new KeyAttribute("at", Type.N)));
    assertThat(target.indexes()).containsExactly(index);
  }

  @Test
  void onlyWithTableTakesANameThatIsNotYetKnown() {
    String token = "${Token[TOKEN.1]}";
    assertThat(TARGET.withTable(token).table()).isEqualTo(token);
    assertThat(TARGET.withTable(token).withTable("Orders")).isEqualTo(TARGET);
    assertThatThrownBy(() -> TARGET.with(Map.of("table", token)))
        .hasMessageContaining("table must be");
  }

  /** The keys of a valid target. Each group of keys that need each other is there or not. */
  private static Map<String, Object> randomKeys(Random random) {
    List<String> names = new ArrayList<>(ODD_NAMES);
    Collections.shuffle(names, random);
    Map<String, ?> global =
        Map.of(
            "name", "global",
            "partition_key", List.of(names.get(2) + ":S", names.get(3) + ":B"),
            "projection", pick(random, "ALL", "KEYS_ONLY", names.subList(4, 6)));
    Map<String, ?> local =
        Map.of("name", "local", "type", "LOCAL", "sort_key", names.get(6) + ":N");
    List<Map<String, ?>> groups =
        List.of(
            Map.of("name", pick(random, "null", "007", "orders-in")),
            Map.of("aws_region", "eu-west-1"),
            Map.of("aws_role_arn", "arn:aws:iam::123456789012:role/r", "external_id", "null"),
            Map.of("concurrency", 1 + random.nextInt(1000)),
            Map.of("memory_mb", 512 + random.nextInt(9000)),
            Map.of("java_tool_options", " -Da=b,c -Xss1m"),
            Map.of(
                "max_deletes",
                pick(random, "0", "50%", "0.000000001%", "999999999999999", "unlimited")),
            Map.of("operation", pick(random, "UPDATE", "DELETE"), "table_handling", "USE_EXISTING"),
            Map.of(
                "operation",
                pick(random, "PUT", "INSERT", "UPSERT", "fme_db_operation"),
                "table_handling",
                pick(random, (Object[]) TableHandling.values())),
            Map.of("indexes", pick(random, List.of(), List.of(global))),
            Map.of("partition_key", names.get(0) + pick(random, ":S", ":N", ":B")),
            Map.of(
                "partition_key",
                names.get(0) + ":S",
                "sort_key",
                names.get(1) + ":N",
                "indexes",
                List.of(global, local)),
            Map.of("read_capacity", 1 + random.nextInt(99), "write_capacity", 100),
            Map.of("batch_size", 1 + random.nextInt(25)),
            Map.of("match_columns", names.subList(7, 8 + random.nextInt(2))),
            Map.of("version_attribute", names.get(9)),
            Map.of("lock_attribute", "lock"),
            Map.of("rewind", true),
            Map.of("accept", List.of("undone", "unknown:a,b")),
            Map.of("columns", Map.of(names.get(10), pick(random, (Object[]) Type.values()))),
            Map.of("rename", Map.of(names.get(11), names.get(12), " padded ", " too ")),
            Map.of("only_columns", List.of(names.get(13), " padded ")),
            Map.of("scrub", List.of("email", " \\d{3,4}", "null")),
            Map.of("where", "\"order-id\" IN ['a,b', ' c ']"),
            Map.of("set", List.of("a = coalesce(b, 'x,y')", "c = 1, d = 2")),
            Map.of("remove", List.of(names.get(13), "e.f[0]")),
            Map.of("encoding", pick(random, "latin1", "Shift_JIS")),
            Map.of("quoting", pick(random, "none", "backslash")),
            Map.of("sheet", pick(random, "Prices", "2024")),
            Map.of("header", List.of("id", "n")),
            Map.of("missing", List.of("n/a", "NULL", "-")),
            Map.of("decimal_separator", pick(random, ".", ",")),
            Map.of("max_rejects", random.nextLong(1L << 50)),
            Map.of("undo", random.nextBoolean()),
            Map.of("hold_on_alarm", List.of("latency, p99", "errors")),
            Map.of("max_write_units", pick(random, "0.5", "12.5%", "40000", "unlimited", "auto")));
    Map<String, Object> keys = new HashMap<>();
    keys.put("table", pick(random, "Orders", "null", "inbox", "_own"));
    groups.stream().filter(group -> random.nextBoolean()).forEach(keys::putAll);
    return keys;
  }

  private static Object pick(Random random, Object... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
