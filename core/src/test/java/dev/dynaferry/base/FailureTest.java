package dev.dynaferry.base;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import org.junit.jupiter.api.Test;

class FailureTest {
  @Test
  void aLogGetsAFormatWithItsCountsAndLoggableValuesAlone() {
    Failure failure =
        Failure.badInput(
            "Cannot read %s line %,d: %s is over %.1f, 100%% sure%s",
            new Failure.Loggable("a.csv"), 1200, "ann@example.com", new BigDecimal("4.25"), "");

    assertThat(failure)
        .hasMessage("Cannot read a.csv line 1,200: ann@example.com is over 4.3, 100% sure");
    assertThat(Failure.forLog(failure))
        .isEqualTo(
            "BAD_INPUT: Cannot read a.csv line 1200: [withheld] is over [withheld], 100% sure");
  }

  @Test
  void aMessageThatNobodyHasVouchedForIsWithheld() {
    assertThat(Failure.forLog(Failure.badInput("secret"))).isEqualTo("BAD_INPUT: [withheld]");
    assertThat(Failure.forLog(new Failure(Failure.Kind.REFUSED, "secret")))
        .isEqualTo("REFUSED: [withheld]");
    assertThat(Failure.forLog(new IllegalStateException("secret"))).doesNotContain("secret");
  }

  @Test
  void aLogGetsNoNameOfAPartFromAPath() {
    Failure denied =
        new Failure(
            Failure.Kind.DENIED,
            "b/o/runs/r-1/data/secret/part-0.parquet (b/o/iceberg/secret_2), b/o/runs/r-1/data/part-0.parquet, b/o/iceberg/metadata/v1");

    assertThat(Failure.forLog(denied))
        .isEqualTo(
            "DENIED: b/o/runs/r-1/data/[withheld]/part-0.parquet (b/o/iceberg/[withheld]), b/o/runs/r-1/data/part-0.parquet, b/o/iceberg/metadata/v1");
    assertThat(denied).hasMessageContaining("data/secret/");
  }
}
