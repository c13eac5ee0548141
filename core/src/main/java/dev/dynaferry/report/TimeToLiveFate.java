package dev.dynaferry.report;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What has become of a source's time to live, by the attribute's name in the new table. */
public record TimeToLiveFate(String attribute, State state) {
  /** Whether the table's items expire by it. */
  public enum State {
    TURNED_ON,
    WOULD_BE_TURNED_ON,
    LEFT_OFF;

    @JsonValue
    public String label() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }
}
