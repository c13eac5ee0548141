package dev.dynaferry.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Failure;
import dev.dynaferry.base.Json;
import dev.dynaferry.config.syntax.Setting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every setting reaches its record, and survives each way in which that is stored or copied. */
class SettingsRoundTripTest {
  private static final String ROLE = "arn:aws:iam::123456789012:role/reader";

  /** Each setting is tried with all of these that it takes. Add one if a new setting takes none. */
  private static final List<Object> SAMPLES =
      List.of(
          "abc",
          7,
          600,
          true,
          false,
          ",",
          "10%",
          "id:S",
          "a = 1",
          "eu-west-1",
          ROLE,
          "@daily",
          "90m",
          "Europe/Berlin",
          "csv",
          "latin1",
          "backslash",
          "UPSERT",
          "USE_EXISTING",
          "undone",
          Map.of("a", "S"),
          Map.of("Limit", 5),
          List.of(Map.of("name", "by-a", "partition_key", "a:S")));

  /** The keys without which a setting is refused. */
  private static final Map<String, Map<String, Object>> NEEDS =
      Map.of(
          "external_id", Map.of("aws_role_arn", ROLE),
          "sort_key", Map.of("partition_key", "other:S"),
          "read_capacity", Map.of("read_capacity", 1, "write_capacity", 1),
          "write_capacity", Map.of("read_capacity", 1, "write_capacity", 1),
          "follow", Map.of("send_to", "replica"),
          "tables", Map.of("tables", "Orders", "name", "all"));

  /** A target and a dataset that set nothing but their table, as runs and stacks hold them. */
  private static final String STORED_TARGET =
      """
      {"name":"Orders","table":"Orders","connection":{},"workers":{"concurrency":4,"memory_mb":1769},
       "operation_per_record":false,"table_handling":"CREATE_IF_NEEDED","batch_size":25,"match_columns":[],
       "read":{"columns":{},"transform":{"rename":{},"set":[],"remove":[],"only_columns":[]},"header":[],"missing":[]},
       "max_rejects":0,"undo":true,"accept":[]}
      """;

  private static final String STORED_DATASET =
      """
      {"name":"Orders","table":"Orders","tables":[],"connection":{},"workers":{"concurrency":4,"memory_mb":1769},
       "infer_schema_sample_size":100,"scan":{"names":{},"consistent_read":false},"batch_size":1000,"unique_keys":[],
       "schedule_interval":"@once","timezone":"UTC","format":"parquet","changes":false,"follow":false,
       "max_read_units":{"kind":"PERCENT","value":50.0},
       "transform":{"rename":{},"set":[],"remove":[],"only_columns":[]},"accept":[]}
      """;

  static Stream<String> targetKeys() {
    return Settings.target().stream().map(Setting::key);
  }

  /** {@code schema_type} has only one value, so no component holds it. */
  static Stream<String> datasetKeys() {
    return Settings.dataset().stream()
        .map(Setting::key)
        .filter(key -> !key.equals(DatasetSettings.SCHEMA_TYPE.key()));
  }

  @ParameterizedTest
  @MethodSource("targetKeys")
  void aTargetKeepsItsSetting(String key) {
    for (TargetConfig target : changedBy(key, TargetConfig::of)) {
      assertThat(
              List.of(
                  stored(Json.text(target), TargetConfig.class),
                  target.with(Map.of()),
                  target.withFlags(Map.of()),
                  target.withTable(target.table())))
          .containsOnly(target);
    }
  }

  @ParameterizedTest
  @MethodSource("datasetKeys")
  void aDatasetKeepsItsSetting(String key) {
    for (DatasetConfig dataset : changedBy(key, DatasetConfig::of)) {
      assertThat(stored(Json.text(dataset), DatasetConfig.class)).isEqualTo(dataset);
      assertThat(dataset.withTable("Other"))
          .returns("Other", DatasetConfig::table)
          .returns(List.of(), DatasetConfig::tables)
          .usingRecursiveComparison()
          .ignoringFields("table", "tables")
          .isEqualTo(dataset);
    }
  }

  @Test
  void wholeItemsKeepOnlyTheTableItsBudgetsAndItsSafeguards() {
    List<String> kept =
        List.of(
            "name",
            "table",
            "aws_region",
            "aws_role_arn",
            "external_id",
            "concurrency",
            "memory_mb",
            "java_tool_options",
            "max_deletes",
            "accept",
            "batch_size",
            "lock_attribute",
            "hold_on_alarm",
            "max_write_units");
    List<String> leftOut =
        List.of(
            "rename",
            "where",
            "set",
            "remove",
            "only_columns",
            "operation",
            "table_handling",
            "partition_key",
            "sort_key",
            "indexes",
            "read_capacity",
            "write_capacity",
            "match_columns",
            "version_attribute",
            "columns",
            "encoding",
            "decimal_separator",
            "quoting",
            "sheet",
            "header",
            "missing",
            "max_rejects",
            "undo");
    Map<String, ?> existing = Map.of("table_handling", TableHandling.USE_EXISTING);
    TargetConfig plain = TargetConfig.of(Map.of("table", "Orders")).with(existing);
    for (String key : kept) {
      assertThat(changedBy(key, TargetConfig::of))
          .allSatisfy(
              target -> assertThat(target.forWholeItems()).isEqualTo(target.with(existing)));
    }
    for (String key : leftOut) {
      assertThat(changedBy(key, TargetConfig::of))
          .allSatisfy(target -> assertThat(target.forWholeItems()).isEqualTo(plain));
    }
  }

  /** Never add a new setting to the stored texts: its record must supply the default. */
  @Test
  void whatWasStoredBeforeASettingExistedHasItsDefault() {
    assertThat(stored(STORED_TARGET, TargetConfig.class))
        .isEqualTo(TargetConfig.of(Map.of("table", "Orders")));
    assertThat(stored(STORED_DATASET, DatasetConfig.class))
        .isEqualTo(DatasetConfig.of(Map.of("table", "Orders", "max_read_units", "50%")));
  }

  /** The configs that the samples give, apart from any that is the same as without the key. */
  private static <C> List<C> changedBy(String key, Function<Map<String, ?>, C> reader) {
    Map<String, Object> keys = new HashMap<>(NEEDS.getOrDefault(key, Map.of()));
    if (!keys.containsKey("tables")) {
      keys.put("table", "Orders");
    }
    C without = reader.apply(keys);
    List<C> configs = new ArrayList<>();
    for (Object sample : SAMPLES) {
      keys.put(key, sample);
      try {
        configs.add(reader.apply(keys));
      } catch (Failure e) {
        assertThat(e.kind()).isEqualTo(Failure.Kind.BAD_INPUT);
      }
    }
    assertThat(configs).as("the samples that %s takes", key).isNotEmpty();
    configs.removeIf(without::equals);
    assertThat(configs).as("the configs in which a component holds %s", key).isNotEmpty();
    return configs;
  }

  private static <C> C stored(String json, Class<C> type) {
    return Json.read(json.getBytes(UTF_8), type, "the stored config");
  }
}
