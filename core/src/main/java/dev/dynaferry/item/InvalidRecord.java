package dev.dynaferry.item;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A record that can never be written. The message is its reject's reason, and may quote it. */
public final class InvalidRecord extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int QUOTED_CHARACTERS = 60;

  public InvalidRecord(String reason) {
    super(reason, null, false, false);
  }

  @FormatMethod
  public InvalidRecord(String format, @Nullable Object... values) {
    this(String.format(Locale.ROOT, format, values));
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }

  /** The same reason, placed in an attribute. */
  public InvalidRecord in(String attribute) {
    return new InvalidRecord("in " + quote(attribute) + ": " + getMessage());
  }

  /** Quotes a user's text for a message, cutting a long one short. */
  public static String quote(String text) {
    return '"' + shortened(text) + '"';
  }

  public static String shortened(String text) {
    return text.codePointCount(0, text.length()) <= QUOTED_CHARACTERS
        ? text
        : text.substring(0, text.offsetByCodePoints(0, QUOTED_CHARACTERS)) + "...";
  }
}
