package dev.dynaferry.source.file.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.source.InputLimits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/**
 * A bounded view ahead into a text, which knows its byte offset and line. Readers find a record's
 * end with it, and hand the record to a parser; so a bad record never spoils the next one.
 */
public final class TextWindow {
  private static final int FIRST_BYTES = 1 << 16;

  /** The most that is read at once, so that little lies behind a large record. */
  private static final int READ_BYTES = 1 << 18;

  /** Enough to look at the head of a text. A larger buffer needs a permit. */
  private static final int BUFFER_BYTES_WITHOUT_PERMIT = 2 * InputLimits.HEAD_BYTES;

  /** A longer record needs a permit: parsed, it can take 35 times its length. */
  private static final int RECORD_BYTES_WITHOUT_PERMIT = 128 << 10;

  private final String name;
  private final @Nullable DecodedText source;
  private byte[] bytes;
  private int start;
  private int end;
  private boolean ended;
  private long offset;
  private long line = 1;
  private boolean afterCarriageReturn;

  public TextWindow(String name, DecodedText source) {
    this.name = name;
    this.source = source;
    bytes = new byte[FIRST_BYTES];
  }

  /** A window on text that is in memory. */
  public TextWindow(String name, Span text) {
    this.name = name;
    source = null;
    bytes = text.bytes();
    start = text.from();
    end = start + text.length();
  }

  public long offset() {
    return offset;
  }

  public long line() {
    return line;
  }

  /** The byte so far ahead, or -1 past the end. */
  public int at(int ahead) {
    while (start + ahead >= end) {
      if (!fill()) {
        return -1;
      }
    }
    return bytes[start + ahead] & 0xff;
  }

  /** How many bytes are left in this line, without its ending. */
  public int lineLength() {
    int length = 0;
    do {
      byte[] known = bytes;
      for (int i = start + length; i < end; i++) {
        if (known[i] == '\n' || known[i] == '\r') {
          return i - start;
        }
      }
      length = end - start;
    } while (fill());
    return length;
  }

  /** Up to so many of the next bytes, unchecked, and without moving past them. */
  public Span peek(int most) {
    at(most - 1);
    return new Span(bytes, start, Math.min(most, end - start));
  }

  /** The head of what is left, as a stream that does not move this window. */
  public InputStream lookAhead() {
    return new InputStream() {
      private int ahead;

      @Override
      public int read() {
        return ahead < InputLimits.HEAD_BYTES ? at(ahead++) : -1;
      }

      @Override
      public int read(byte[] into, int from, int length) {
        if (ahead >= InputLimits.HEAD_BYTES || at(ahead) < 0) {
          return -1;
        }
        int count = Math.min(length, end - start - ahead);
        System.arraycopy(bytes, start + ahead, into, from, count);
        ahead += count;
        return count;
      }
    };
  }

  /** Moves past bytes that have been looked at, and checks that they are UTF-8. */
  public Span take(int length) {
    acquirePermitIf(length > RECORD_BYTES_WITHOUT_PERMIT);
    Span taken = new Span(bytes, start, length);
    boolean ascii = true;
    int lines = 0;
    for (int i = start; i < start + length; i++) {
      byte b = bytes[i];
      if (b <= '\r') {
        ascii &= b >= 0;
        if (b == '\r' || (b == '\n' && !(i > start ? bytes[i - 1] == '\r' : afterCarriageReturn))) {
          lines++;
        }
      }
    }
    if (!ascii) {
      checkUtf8(taken);
    }
    start += length;
    offset += length;
    line += lines;
    afterCarriageReturn = length > 0 ? bytes[start - 1] == '\r' : afterCarriageReturn;
    return taken;
  }

  /** Frees the memory and the permit of the records taken so far, which nobody holds any more. */
  public void releaseTaken() {
    if (bytes.length > BUFFER_BYTES_WITHOUT_PERMIT) {
      moveToBufferOf(end - start + FIRST_BYTES);
    }
    requireNonNull(source).permit().close();
  }

  /** Moves past white space and the marks of joined files, and gives the next byte or -1. */
  public int skipSpace() {
    int length = 0;
    while (true) {
      int b = at(length);
      if (b == ' ' || b == '\n' || b == '\r' || b == '\t') {
        length++;
      } else if (b == 0xef && at(length + 1) == 0xbb && at(length + 2) == 0xbf) {
        length += 3;
      } else {
        take(length);
        return b;
      }
    }
  }

  /** Moves forward to where an earlier window on this text stood. */
  public void moveTo(Cursor cursor) {
    long ahead = cursor.offset() - offset;
    if (ahead <= end - start) {
      start += (int) ahead;
    } else {
      try {
        requireNonNull(source).skipTo(cursor.offset());
      } catch (IOException e) {
        throw failure(DecodedText.damage(e));
      }
      start = 0;
      end = 0;
    }
    offset = cursor.offset();
    line = cursor.line();
    afterCarriageReturn = false;
  }

  /** The end of reading this file, for a reason found at the current line. */
  public Failure failure(String reason) {
    return Failure.badInput("Cannot read %s line %s: %s", new Failure.Loggable(name), line, reason);
  }

  private boolean fill() {
    if (source == null || ended) {
      return false;
    }
    if (end - start > InputLimits.MAX_RECORD_BYTES) {
      throw failure(
          "a record, or the blank space before one, is longer than %s MB. Look for a quote or bracket that is never closed"
              .formatted(InputLimits.MAX_RECORD_BYTES >> 20));
    }
    if (end == bytes.length) {
      makeRoom();
    }
    try {
      int count = source.read(bytes, end, Math.min(READ_BYTES, bytes.length - end));
      ended = count < 0;
      end += Math.max(count, 0);
      return !ended;
    } catch (CharacterCodingException e) {
      throw failure("here or soon after, the bytes are not in the file's encoding. Check encoding");
    } catch (IOException e) {
      throw failure(DecodedText.damage(e));
    }
  }

  private void makeRoom() {
    int size = Math.min(2 * (end - start), InputLimits.MAX_RECORD_BYTES + 1);
    acquirePermitIf(size > BUFFER_BYTES_WITHOUT_PERMIT);
    moveToBufferOf(Math.max(size, bytes.length));
  }

  private void moveToBufferOf(int size) {
    byte[] room = size == bytes.length ? bytes : new byte[size];
    System.arraycopy(bytes, start, room, 0, end - start);
    bytes = room;
    end -= start;
    start = 0;
  }

  private void acquirePermitIf(boolean needed) {
    if (source != null) {
      source.permit().acquireIf(needed);
    }
  }

  private void checkUtf8(Span text) {
    try {
      UTF_8.newDecoder().decode(ByteBuffer.wrap(text.bytes(), text.from(), text.length()));
    } catch (CharacterCodingException e) {
      throw failure(
          "the text is not UTF-8. Save it as UTF-8 or, for CSV, set encoding (Excel on Windows often writes windows-1252)");
    }
  }
}
