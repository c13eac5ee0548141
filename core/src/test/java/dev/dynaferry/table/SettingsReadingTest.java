package dev.dynaferry.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.item.KeyAttribute;
import dev.dynaferry.item.KeySchema;
import dev.dynaferry.item.Type;
import dev.dynaferry.table.SettingsReading.Difference;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SettingsReadingTest {
  private static final KeySchema KEY = new KeySchema(new KeyAttribute("id", Type.S), null);

  private static TableState state(
      String name, Capacity units, List<String> features, ChangeStream.View view) {
    return new TableState(
        name,
        "arn:table/" + name,
        TableState.Status.ACTIVE,
        new TableDefinition(KEY, List.of(), units),
        0,
        0,
        Map.of(),
        new Capacity(1, 1),
        Map.of(),
        Map.of(),
        false,
        features,
        view == null ? null : new ChangeStream.Description("arn:stream/" + name, view),
        TableState.Replicas.NONE);
  }

  private static SettingsReading withPolicy(String name, String policy) {
    return SettingsReading.of(
        new TableSettings(null, null, Map.of(), null, null, policy, null, null),
        state(name, null, List.of("a stream"), ChangeStream.View.NEW_IMAGE));
  }

  @Test
  void everySettingIsCompared() {
    SettingsReading source =
        SettingsReading.of(
            new TableSettings(
                "expires",
                1,
                Map.of("b", "2", "a", "1"),
                "arn:key",
                "STANDARD_INFREQUENT_ACCESS",
                "{}",
                5L,
                6L),
            state(
                "A",
                null,
                List.of("a stream", "deletion protection"),
                ChangeStream.View.KEYS_ONLY));
    SettingsReading table =
        SettingsReading.of(
            TableSettings.NONE, state("B", new Capacity(3, 4), List.of("replicas"), null));

    assertThat(source.differencesOf(table))
        .containsExactly(
            new Difference("time_to_live", "on expires", "off"),
            new Difference("capacity", "on demand", "3 read and 4 write units"),
            new Difference("stream", "KEYS_ONLY", "off"),
            new Difference("deletion_protection", "on", "off"),
            new Difference("point_in_time_recovery", "1 day", "off"),
            new Difference("encryption_key", "arn:key", "owned by AWS"),
            new Difference("table_class", "STANDARD_INFREQUENT_ACCESS", "STANDARD"),
            new Difference("tags", "a=1, b=2", "none"),
            new Difference("resource_policy", "policy 44136fa3", "none"),
            new Difference("maximum_read_units", "5", "none"),
            new Difference("maximum_write_units", "6", "none"),
            new Difference("replicas", "off", "on"));
  }

  @Test
  void aTablesOwnNameInItsPolicyAndStreamIsNoDifference() {
    SettingsReading source = withPolicy("A", "{\"Resource\": \"arn:table/A\"}");

    assertThat(source.differencesOf(withPolicy("B", "{\"Resource\":\"arn:table/B\"}"))).isEmpty();
    assertThat(source.differencesOf(withPolicy("B", "{\"Resource\":\"*\"}")))
        .extracting(Difference::setting)
        .containsExactly("resource_policy");
  }
}
