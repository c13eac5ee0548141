package dev.dynaferry.sandbox.gateway.protocol;

import static java.util.Objects.requireNonNullElse;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Who signed a request, and for what. The signature itself is not verified. */
public record Signature(String accessKeyId, String region, String service) {
  private static final Pattern SCOPE =
      Pattern.compile("Credential=([^/]+)/\\d+/([^/]+)/([^/]+)/aws4_request");

  public static Signature read(@Nullable String authorization) {
    Matcher scope = SCOPE.matcher(requireNonNullElse(authorization, ""));
    if (!scope.find()) {
      throw new Refusal(
          403,
          "MissingAuthenticationTokenException",
          "The sandbox serves signed AWS requests only. Any dummy credentials will do.");
    }
    return new Signature(scope.group(1), scope.group(2), scope.group(3));
  }
}
