package dev.dynaferry.sandbox.gateway.protocol;

import dev.dynaferry.base.Json;

/** How a service words its errors. */
public enum Protocol {
  JSON(400, "AccessDeniedException", "ExpiredTokenException"),
  REST_JSON(403, "AccessDeniedException", "ExpiredTokenException"),
  QUERY(403, "AccessDenied", "ExpiredToken"),
  S3(403, "AccessDenied", "ExpiredToken");

  private final int deniedStatus;
  private final String deniedCode;
  private final String expiredCode;

  Protocol(int deniedStatus, String deniedCode, String expiredCode) {
    this.deniedStatus = deniedStatus;
    this.deniedCode = deniedCode;
    this.expiredCode = expiredCode;
  }

  public Refusal denied(String message) {
    return new Refusal(deniedStatus, deniedCode, message);
  }

  public Refusal expired() {
    return new Refusal(
        this == S3 ? 400 : deniedStatus,
        expiredCode,
        "The security token included in the request is expired");
  }

  public Reply reply(Refusal refusal) {
    int status = refusal.status();
    String error =
        Wire.element(
            "Error", Wire.text("Code", refusal.code()), Wire.text("Message", refusal.getMessage()));
    return switch (this) {
      case JSON, REST_JSON ->
          Reply.json(
                  status,
                  Json.object().put("__type", refusal.code()).put("message", refusal.getMessage()))
              .header("x-amzn-ErrorType", refusal.code());
      case QUERY -> Reply.xml(status, Wire.element("ErrorResponse", error));
      case S3 -> Reply.xml(status, error);
    };
  }
}
