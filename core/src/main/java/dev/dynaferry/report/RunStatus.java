package dev.dynaferry.report;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Where a run stands. */
public enum RunStatus {
  WAITING,
  RUNNING,
  SUCCEEDED,
  FAILED,
  CANCELLED,
  /** It was asked to stop, and saved where it stood. */
  PAUSED,
  /** Its schedule fired while another run was active. */
  SKIPPED;

  public boolean isOver() {
    return this != WAITING && this != RUNNING;
  }

  @JsonValue
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
