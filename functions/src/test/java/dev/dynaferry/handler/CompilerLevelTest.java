package dev.dynaferry.handler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dynaferry.base.Json;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;

class CompilerLevelTest {
  /** The build's tests run with the quick compiler alone, as Lambda's functions do by default. */
  @Test
  void givesTheLevelInEffect() {
    boolean quick =
        ManagementFactory.getRuntimeMXBean()
            .getInputArguments()
            .contains("-XX:TieredStopAtLevel=1");
    assertThat(CompilerLevel.addTo(Json.object()).path("compiler_level").asInt())
        .isEqualTo(quick ? 1 : 4);
  }
}
