package dev.dynaferry.aws.store;

import dev.dynaferry.aws.client.AwsErrors;
import dev.dynaferry.aws.client.Retries;
import dev.dynaferry.base.Failure;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.PinnedStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;

/** Streams one state of an object, and takes it up again where a connection drops. */
final class S3Download extends PinnedStream {
  private final S3File file;
  private final FileInfo state;
  private final Retries retries = new Retries();
  private @Nullable ResponseInputStream<?> body;

  S3Download(S3File file, FileInfo state, long offset) {
    super(state, offset);
    this.file = file;
    this.state = state;
    if (offset < state.size()) {
      body = connect(offset);
    } else {
      pinned(() -> file.head(state.versionId(), ifMatch()));
    }
  }

  private @Nullable String ifMatch() {
    return state.versionId() == null ? S3File.entityTag(state.version()) : null;
  }

  private ResponseInputStream<?> connect(long position) {
    GetObjectRequest request =
        GetObjectRequest.builder()
            .bucket(file.bucket())
            .key(file.key())
            .versionId(state.versionId())
            .ifMatch(ifMatch())
            .range(position == 0 ? null : "bytes=" + position + "-")
            .build();
    String action = state.versionId() == null ? "s3:GetObject" : "s3:GetObjectVersion";
    return pinned(() -> file.call("read", action, s3 -> s3.getObject(request)));
  }

  private <T> T pinned(Supplier<T> call) {
    try {
      return call.get();
    } catch (Failure failure) {
      int status = AwsErrors.status(failure);
      if (S3File.isAbsent(failure) || status == S3File.PRECONDITION_FAILED || status == 416) {
        throw changed(file.toString());
      }
      throw failure;
    }
  }

  @Override
  protected int readAt(long position, byte[] bytes, int offset, int length) {
    while (true) {
      if (body == null) {
        body = connect(position);
      }
      try {
        int count = body.read(bytes, offset, length);
        if (count < 0) {
          throw new EOFException();
        }
        retries.reset();
        return count;
      } catch (IOException | SdkException e) {
        close();
        retries.pauseOrThrow(
            new Failure(
                Failure.Kind.UNAVAILABLE,
                "Cannot read " + file + ": the connection keeps dropping",
                e));
      }
    }
  }

  @Override
  public void close() {
    if (body != null) {
      try {
        // The JDK keeps the connection if little is left to read, and otherwise drops it.
        body.close();
      } catch (IOException | SdkException e) {
        body.abort();
      }
      body = null;
    }
  }
}
