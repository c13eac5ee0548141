package dev.dynaferry.run;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Json;
import java.time.Instant;

/**
 * The stored, unchanging description of a run. See {@link Request}.
 *
 * @param owner the dataset or target
 */
public record Run(
    int formatVersion,
    String id,
    String owner,
    String lane,
    String kind,
    Instant created,
    boolean skipIfBusy,
    JsonNode spec) {
  static final int FORMAT_VERSION = 1;

  /** The owner, followed by the table if it has several. Its results are in this folder. */
  public String name() {
    return lane.equals(Request.MAIN_LANE) || lane.equals(Request.PREVIEW_LANE)
        ? owner
        : owner + "/" + lane;
  }

  public <T> T specAs(Class<T> type) {
    return Json.fromTree(spec, type);
  }
}
