package dev.dynaferry.sandbox.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.function.Consumer;

/** Hands on each line that is written to it. */
final class LineStream extends OutputStream {
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private final Consumer<String> listener;

  LineStream(Consumer<String> listener) {
    this.listener = listener;
  }

  @Override
  public void write(int value) {
    if (value == '\n') {
      listener.accept(line.toString(UTF_8).stripTrailing());
      line.reset();
    } else {
      line.write(value);
    }
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    for (int index = offset; index < offset + length; index++) {
      write(bytes[index]);
    }
  }
}
