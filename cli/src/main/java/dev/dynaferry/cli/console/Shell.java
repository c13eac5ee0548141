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

  /** On this machine's clock. */
  public Shell(
      Map<String, String> environment,
      Path folder,
      InputStream in,
      OutputStream out,
      OutputStream err,
      boolean canAsk,
      boolean canDraw,
      boolean showsOutput) {
    this(environment, folder, in, out, err, canAsk, canDraw, showsOutput, Clock.systemUTC());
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
