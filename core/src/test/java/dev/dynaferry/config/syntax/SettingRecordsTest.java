package dev.dynaferry.config.syntax;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class SettingRecordsTest {
  public record Size(int pageSize) {}

  public record Example(Size size, @Nullable String label, List<String> names) {}

  private static final Setting<Integer> PAGE_SIZE =
      Setting.keyed("page_size", "5", "", Values.integer(1, 9));
  private static final Setting<String> LABEL = Setting.keyed("label", "none", "", Values::text);
  private static final Setting<List<String>> NAMES =
      Setting.keyed("names", "all", "", Values::names);
  private static final List<Setting<?>> ALL = List.of(PAGE_SIZE, LABEL, NAMES);

  private final List<String> problems = new ArrayList<>();

  @Test
  void anAbsentSettingIsNullOrEmptyOrItsDefault() {
    assertThat(read(ALL, Map.of())).isEqualTo(new Example(new Size(5), null, List.of()));
  }

  @Test
  void reportsEachBadValueOnceInTheOrderOfTheComponents() {
    read(ALL, Map.of("names", ConfigNode.of("a,a"), "page_size", ConfigNode.of(0)));
    assertThat(problems)
        .containsExactly(
            "page_size must be a whole number from 1 to 9, but is \"0\"",
            "names names \"a\" twice");
  }

  @Test
  void refusesAComponentWithNoSetting() {
    assertThatThrownBy(() -> read(List.of(LABEL, NAMES), Map.of()))
        .hasMessage("Size.pageSize has no setting page_size");
  }

  @Test
  void refusesASettingWithNoComponent() {
    assertThatThrownBy(() -> SettingRecords.keysOf(new Size(1), ALL, Map.of()))
        .hasMessage("The setting label has no component in Size");
  }

  @Test
  void refusesToReplaceAComponentThatIsNotThere() {
    assertThatThrownBy(() -> SettingRecords.copy(Size.class, new Size(1), Map.of("size", () -> 2)))
        .hasMessage("Size has no component [size]");
  }

  private Example read(List<Setting<?>> settings, Map<String, ConfigNode> keys) {
    return SettingRecords.read(
        Example.class, new SettingValues(settings, keys, problems::add), Map.of());
  }
}
