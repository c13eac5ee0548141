package dev.dynaferry.cli.console;

import dev.dynaferry.base.Failure;
import dev.dynaferry.store.Stores;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;

/**
 * What a command is given by whoever starts it.
 *
 * @param folder against which relative paths resolve
 * @param canAsk whether a person is typing at {@code in}
 * @param canDraw whether {@code err} is a terminal
 * @param showsOutput whether {@code out} is one
 * @param clock by which a stack's health is judged
 */
public record Shell(
    Map<String, String> environment,
    Path folder,
    InputStream in,
    OutputStream out,
    OutputStream err,
    boolean canAsk,
    boolean canDraw,
    boolean showsOutput,
    Clock clock) {

  /** As in a script: with no input, no terminal and this machine's clock. */
  public static Shell unattended(
      Map<String, String> environment, Path folder, OutputStream out, OutputStream err) {
    return new Shell(
        environment,
        folder,
        InputStream.nullInputStream(),
        out,
        err,
        false,
        false,
        false,
        Clock.systemUTC());
  }

  /** With this input, which a person types or else a program pipes in. */
  public Shell withInput(InputStream input, boolean isTyped) {
    return new Shell(environment, folder, input, out, err, isTyped, canDraw, showsOutput, clock);
  }

  /** With {@code err} and {@code out} each at a terminal, or not. */
  public Shell withTerminals(boolean atErr, boolean atOut) {
    return new Shell(environment, folder, in, out, err, canAsk, atErr, atOut, clock);
  }

  public Shell withClock(Clock other) {
    return new Shell(environment, folder, in, out, err, canAsk, canDraw, showsOutput, other);
  }

  public Path resolve(String path) {
    if (path.isBlank()) {
      throw Failure.badInput("Cannot use an empty path: name a file or a folder");
    }
    if (Stores.isUrl(path)) {
      throw Failure.badInput("Cannot use " + path + " here: give a local path");
    }
    try {
      return folder.resolve(path).toAbsolutePath().normalize();
    } catch (InvalidPathException e) {
      throw Failure.badInput("Cannot use the path " + path + ": " + e.getReason());
    }
  }

  /** A URL as it is, or a path made absolute. */
  public String locate(String location) {
    return Stores.isUrl(location) ? location : resolve(location).toString();
  }
}
