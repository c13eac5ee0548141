package dev.dynaferry.report;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What a load does to its table itself. */
public enum TableFate {
  CREATED,
  DROPPED_AND_CREATED,
  WOULD_BE_CREATED,
  WOULD_BE_DROPPED_AND_CREATED;

  @JsonValue
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
