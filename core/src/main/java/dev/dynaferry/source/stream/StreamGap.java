package dev.dynaferry.source.stream;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** Changes may be lost to whoever follows a stream. Only a scan can make up for that. */
public final class StreamGap extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The reason quotes no item. */
  public StreamGap(String reason, @Nullable Throwable cause) {
    super(reason, cause);
  }

  public StreamGap(String reason) {
    this(reason, null);
  }

  public String reason() {
    return requireNonNull(getMessage());
  }
}
