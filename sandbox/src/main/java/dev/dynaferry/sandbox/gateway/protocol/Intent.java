package dev.dynaferry.sandbox.gateway.protocol;

import dev.dynaferry.sandbox.iam.Permission;
import java.util.List;

/** What a request asks for, as the log of calls shows it, and the permissions that it needs. */
public record Intent(String action, String resource, int items, List<Permission> permissions) {
  public Intent(String action, String resource, Permission... permissions) {
    this(action, resource, 0, List.of(permissions));
  }
}
