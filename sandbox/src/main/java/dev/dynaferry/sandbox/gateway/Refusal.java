package dev.dynaferry.sandbox.gateway;

import static java.util.Objects.requireNonNull;

/** An error reply, in no protocol yet. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int status;
  private final String code;

  Refusal(int status, String code, String message) {
    super(message, null, false, false);
    this.status = status;
    this.code = code;
  }

  static Refusal invalid(String message) {
    return new Refusal(400, "ValidationException", message);
  }

  static Refusal unsupported(String what) {
    return new Refusal(400, "UnknownOperationException", "The sandbox does not serve " + what);
  }

  int status() {
    return status;
  }

  String code() {
    return code;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
