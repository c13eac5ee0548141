package dev.dynaferry.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Text for the commands that messages tell people to type. */
public final class ShellWords {
  private ShellWords() {}

  /**
   * A value as one word of a shell command, on one line. It must hold no NUL, which no program can
   * be given.
   */
  public static String quoted(String value) {
    if (value.matches("[\\w@%+:,./-][\\w@%+=:,./-]*")) {
      return value;
    }
    if (value.chars().anyMatch(Character::isISOControl)) {
      return value
          .codePoints()
          .mapToObj(ShellWords::escaped)
          .collect(Collectors.joining("", "$'", "'"));
    }
    return value.contains("'") && value.chars().noneMatch(sign -> "\"$`\\!".indexOf(sign) >= 0)
        ? '"' + value + '"'
        : "'" + value.replace("'", "'\\''") + "'";
  }

  /** A character within {@code $'...'}, which bash and zsh read as C does. */
  private static String escaped(int sign) {
    String text = Character.toString(sign);
    return Character.isISOControl(sign) || "'\\!".contains(text)
        ? HexFormat.of().withPrefix("\\x").formatHex(text.getBytes(UTF_8))
        : text;
  }

  /** A flag and its value, with a space before them; nothing if there is no value. */
  public static String flag(String name, @Nullable Object value) {
    return value == null ? "" : " " + name + " " + quoted(value.toString());
  }
}
