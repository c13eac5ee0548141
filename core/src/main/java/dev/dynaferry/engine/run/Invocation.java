package dev.dynaferry.engine.run;

import dev.dynaferry.report.Action;
import java.util.List;

/**
 * Who asked for a run, and for what.
 *
 * @param expressions the transform, as it was written. They may quote items.
 * @param caller a user's name, an AWS principal, {@link #SCHEDULE} or {@link #UPLOAD}
 */
public record Invocation(Action command, List<String> expressions, String caller) {
  public static final String SCHEDULE = "a schedule";
  public static final String UPLOAD = "an upload";
}
