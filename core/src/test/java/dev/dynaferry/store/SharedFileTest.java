package dev.dynaferry.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.fake.FakeStore;
import org.junit.jupiter.api.Test;

class SharedFileTest {
  private final SharedFile<String> file =
      new SharedFile<>(
          new FakeStore(),
          "lease",
          bytes -> new String(bytes, UTF_8),
          text -> text.getBytes(UTF_8));

  @Test
  void onlyOneOfThoseWhoSawNoFileCreatesIt() {
    SharedFile.Seen<String> none = file.read();

    assertThat(none.value()).isEmpty();
    assertThat(file.swap(none, "first")).isTrue();
    assertThat(file.swap(none, "second")).isFalse();
    assertThat(file.read().value()).contains("first");
  }

  @Test
  void aLoserCanReplaceTheFileAfterReadingItAgain() {
    file.swap(file.read(), "old");
    SharedFile.Seen<String> old = file.read();

    assertThat(file.swap(old, "first")).isTrue();
    assertThat(file.swap(old, "second")).isFalse();
    assertThat(file.read().value()).contains("first");
    assertThat(file.swap(file.read(), "second")).isTrue();
    assertThat(file.read().value()).contains("second");
  }

  @Test
  void readingBackTellsALossToOnesOwnRetryFromALossToAnother() {
    SharedFile.Seen<String> none = file.read();
    file.swap(none, "mine");

    assertThat(file.swap(none, "mine")).isFalse();
    assertThat(file.swapAndConfirm(none, "mine", "mine"::equals)).isTrue();
    assertThat(file.swapAndConfirm(none, "theirs", "theirs"::equals)).isFalse();
    assertThat(file.read().value()).contains("mine");
  }
}
