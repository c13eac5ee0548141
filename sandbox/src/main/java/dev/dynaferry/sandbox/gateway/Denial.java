package dev.dynaferry.sandbox.gateway;

import dev.dynaferry.sandbox.iam.Permission;

/** A call that its caller's policy did not allow. Injected faults are not among these. */
public record Denial(String caller, String callerArn, Permission permission) {
  /** The refusal in AWS's words. */
  public String message() {
    return "User: %s is not authorized to perform: %s on resource: %s"
            .formatted(callerArn, permission.action(), permission.resource())
        + " because no identity-based policy allows the "
        + permission.action()
        + " action";
  }
}
