package dev.dynaferry.sandbox.iam;

import java.util.regex.Pattern;

/** IAM's patterns, in which {@code *} is any text and {@code ?} any one character. */
public final class Wildcard {
  private Wildcard() {}

  public static Pattern compile(String pattern) {
    String quoted = Pattern.quote(pattern).replace("*", "\\E.*\\Q").replace("?", "\\E.\\Q");
    return Pattern.compile(quoted, Pattern.DOTALL);
  }
}
