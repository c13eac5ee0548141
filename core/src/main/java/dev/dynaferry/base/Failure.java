package dev.dynaferry.base;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An expected failure. Its kind decides, in this one place, retries, logging and the exit code. */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The category of a failure. */
  public enum Kind {
    /** Bad usage, config or input. The message may quote the input. */
    BAD_INPUT,
    /** DynamoDB refused a request as invalid, and applied none of it. The message may quote it. */
    REFUSED,
    /** The caller lacks a permission, or may not assume a role. */
    DENIED,
    /** A table, bucket, queue or file is not there. */
    MISSING,
    /** The service asked for a slower pace, and applied none of the request. */
    THROTTLED,
    /** A transaction, or a write in another Region, had the item. Nothing was applied. */
    CONFLICT,
    /** The request never left, or was turned away for its credentials. Nothing was applied. */
    UNREACHED,
    /** A passing fault, such as a lost reply. The request may or may not have been applied. */
    UNAVAILABLE,
    /** Anything else that trying again at once would not mend. */
    FAILED;

    /** Whether the same call may succeed soon, with nobody's help. */
    public boolean isRetryable() {
      return isContention() || this == UNREACHED || this == UNAVAILABLE;
    }

    /** Whether the service works and is busy, so that waiting longer is worthwhile. */
    public boolean isContention() {
      return this == THROTTLED || this == CONFLICT;
    }

    /** Whether a write that failed this way may have been applied all the same. */
    public boolean leavesDoubt() {
      return this == UNAVAILABLE;
    }

    /** The exit code of a command that ends this way before it has changed anything. */
    public int exitCode() {
      return this == BAD_INPUT ? 2 : 1;
    }
  }

  /** A value in a message that is no part of an item, such as the name of a table or a file. */
  public record Loggable(Object value) {
    @Override
    public String toString() {
      return value.toString();
    }
  }

  /** Stands in a log for what could quote an item. */
  public static final String WITHHELD = "[withheld]";

  /** Asks for a number, which a withheld value is not. */
  private static final Pattern NUMBER_FORMAT =
      Pattern.compile("((?<!%)%(?:\\d+\\$)?)[,.\\d]*[dfx]");

  /** A snapshot's part has a folder of data and one for Iceberg, named after an item's value. */
  private static final Pattern FOLDER_OF_PART =
      Pattern.compile("(runs/[^/\\s]+/data/|/iceberg/)(?!metadata\\b)\\w++(?!-)");

  private final Kind kind;
  private final @Nullable String limit;
  private final String loggable;

  /** A failure whose message reads "Cannot X: reason". Only two kinds may quote item contents. */
  public Failure(Kind kind, String message, @Nullable Throwable cause) {
    this(
        kind,
        message,
        cause,
        null,
        kind == Kind.BAD_INPUT || kind == Kind.REFUSED ? WITHHELD : message);
  }

  private Failure(
      Kind kind,
      String message,
      @Nullable Throwable cause,
      @Nullable String limit,
      String loggable) {
    super(message, cause);
    this.kind = kind;
    this.limit = limit;
    this.loggable = loggable;
  }

  public Failure(Kind kind, String message) {
    this(kind, message, null);
  }

  /** A throttle, with the service's own account of what is at its limit. */
  public static Failure throttled(String message, String limit, @Nullable Throwable cause) {
    String whole = message + " by " + limit;
    return new Failure(Kind.THROTTLED, whole, cause, limit, whole);
  }

  /** A log gets nothing of this message. */
  public static Failure badInput(String message) {
    return new Failure(Kind.BAD_INPUT, message);
  }

  /** A log gets the format, with those of the values that are counts or {@link Loggable}. */
  @FormatMethod
  public static Failure badInput(String format, @Nullable Object... values) {
    @Nullable Object[] shown = new Object[values.length];
    Arrays.setAll(shown, i -> shownInLogs(values[i]));
    return badInput(String.format(Locale.ROOT, format, values))
        .loggedAs(
            String.format(Locale.ROOT, NUMBER_FORMAT.matcher(format).replaceAll("$1s"), shown));
  }

  private static @Nullable Object shownInLogs(@Nullable Object value) {
    return value instanceof Loggable
            || value instanceof Integer
            || value instanceof Long
            || "".equals(value)
        ? value
        : WITHHELD;
  }

  /** Bad input whose message has only settings, names of tables and files, and counts. */
  public static Failure badSetup(String message) {
    return badInput(message).loggedInFull();
  }

  @FormatMethod
  public static Failure badSetup(String format, @Nullable Object... values) {
    return badSetup(String.format(Locale.ROOT, format, values));
  }

  public static Failure failed(String message) {
    return new Failure(Kind.FAILED, message);
  }

  @FormatMethod
  public static Failure failed(String format, @Nullable Object... values) {
    return failed(String.format(Locale.ROOT, format, values));
  }

  public Kind kind() {
    return kind;
  }

  /** What has throttled the call, if the service has said: "a hot partition of the table". */
  public Optional<String> limit() {
    return Optional.ofNullable(limit);
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }

  /** The message, without whatever could quote an item. */
  public String loggable() {
    return FOLDER_OF_PART.matcher(loggable).replaceAll("$1" + WITHHELD);
  }

  /** This failure, with a text for logs that its maker knows to quote no item. */
  public Failure loggedAs(String text) {
    return new Failure(kind, getMessage(), getCause(), limit, text);
  }

  public Failure loggedInFull() {
    return loggedAs(getMessage());
  }

  /** Describes any error for a log, leaving out all that could be an item's contents. */
  public static String forLog(Throwable error) {
    if (error instanceof Failure failure) {
      return failure.kind + ": " + failure.loggable();
    }
    return Arrays.stream(error.getStackTrace())
        .limit(8)
        .map(StackTraceElement::toString)
        .collect(Collectors.joining(" < ", error.getClass().getName() + " at ", ""));
  }
}
