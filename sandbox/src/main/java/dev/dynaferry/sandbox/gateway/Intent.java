package dev.dynaferry.sandbox.gateway;

import dev.dynaferry.sandbox.iam.Permission;
import java.util.List;

/** What a request asks for, in the terms of a {@link Call}, and the permissions that it needs. */
record Intent(String action, String resource, int items, List<Permission> permissions) {
  Intent(String action, String resource, Permission... permissions) {
    this(action, resource, 0, List.of(permissions));
  }
}
