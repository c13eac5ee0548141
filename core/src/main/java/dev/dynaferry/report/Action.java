package dev.dynaferry.report;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What a run or a command does, in the word that its report has for it. */
public enum Action {
  LOAD,
  COPY,
  UPDATE,
  DELETE,
  MOVE,
  TRUNCATE,
  ADD_INDEX,
  RESTORE,
  APPLY,
  UNDO,
  REWIND,
  DRY_RUN,
  DIFF,
  EXPORT,
  SEND,
  COUNT,
  HISTORY,
  HEAD,
  DESCRIBE;

  @JsonValue
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  /** Whether it applies the lines of an earlier plan. */
  public boolean replays() {
    return this == APPLY || this == UNDO || this == REWIND;
  }
}
