package dev.dynaferry.aws.http;

import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import javax.net.ssl.SSLHandshakeException;

/** A call failed before any of its request had left, so it cannot have been applied. */
public final class NotSent extends IOException {
  private static final long serialVersionUID = 1L;

  public NotSent(Throwable cause) {
    super(cause);
  }

  /** Whether an error is this one, or one by which the JDK says that no connection opened. */
  public static boolean isShownBy(Throwable error) {
    return error instanceof NotSent
        || error instanceof ConnectException
        || error instanceof UnknownHostException
        || error instanceof SSLHandshakeException
        || (error instanceof SocketTimeoutException
            && "connect timed out".equalsIgnoreCase(error.getMessage()));
  }
}
