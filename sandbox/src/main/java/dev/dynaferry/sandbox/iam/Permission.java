package dev.dynaferry.sandbox.iam;

import java.util.Map;

/**
 * What a call needs to be allowed.
 *
 * @param action such as {@code dynamodb:Scan}
 * @param resource an ARN
 * @param context the values of the call's condition keys, under lower-case names
 */
public record Permission(String action, String resource, Map<String, String> context) {
  public Permission(String action, String resource) {
    this(action, resource, Map.of());
  }
}
