package dev.dynaferry.sandbox.gateway.protocol;

import static java.util.Objects.requireNonNull;

/** An error reply, in no protocol yet. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int status;
  private final String code;

  public Refusal(int status, String code, String message) {
    super(message, null, false, false);
    this.status = status;
    this.code = code;
  }

  public static Refusal invalid(String message) {
    return new Refusal(400, "ValidationException", message);
  }

  public static Refusal unsupported(String what) {
    return new Refusal(400, "UnknownOperationException", "The sandbox does not serve " + what);
  }

  public int status() {
    return status;
  }

  public String code() {
    return code;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
