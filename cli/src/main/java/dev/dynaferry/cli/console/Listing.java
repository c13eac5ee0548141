package dev.dynaferry.cli.console;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.base.Json;

/**
 * Entries that go to stdout as they come, so that there can be any number. With {@code --json},
 * they are an array at the start of the command's one object.
 */
public final class Listing {
  private final Console console;
  private final String field;
  private final boolean json;
  private boolean begun;

  Listing(Console console, String field, boolean json) {
    this.console = console;
    this.field = field;
    this.json = json;
  }

  public void add(String asJson, String asText) {
    console.print(json ? (begun ? "," : start()) + asJson : asText + "\n");
    begun = true;
  }

  /** Completes the object with the report's fields, or prints a last line, if there is one. */
  void end(JsonNode report, String lastLine) {
    console.print(
        json
            ? (begun ? "" : start()) + "]," + Json.text(report).substring(1) + "\n"
            : lastLine.isEmpty() ? "" : lastLine + "\n");
  }

  private String start() {
    return "{" + Json.text(field) + ":[";
  }
}
