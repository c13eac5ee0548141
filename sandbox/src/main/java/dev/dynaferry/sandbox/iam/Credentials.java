package dev.dynaferry.sandbox.iam;

import java.util.Map;

/** The temporary credentials of one role session. They are valid in the sandbox alone. */
public record Credentials(String accessKeyId, String secretAccessKey, String sessionToken) {
  /** These credentials under the names that Lambda gives them. */
  public Map<String, String> environment() {
    return Map.of(
        "AWS_ACCESS_KEY_ID", accessKeyId,
        "AWS_SECRET_ACCESS_KEY", secretAccessKey,
        "AWS_SESSION_TOKEN", sessionToken);
  }
}
