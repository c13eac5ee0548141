package dev.dynaferry.fake;

import dev.dynaferry.base.Host;
import dev.dynaferry.engine.run.Admission;
import dev.dynaferry.engine.run.RunRequest;
import java.util.Map;

/** A run with no job behind it, for a test that brings its own stages, or needs none. */
public final class BareRun {
  private BareRun() {}

  public static RunRequest request(Host host) {
    return new RunRequest(
        RunRequest.MAIN_LANE, "once", host.now(), "export", Admission.WAIT, null, Map.of());
  }
}
