package dev.dynaferry.aws.store;

import dev.dynaferry.aws.client.AwsErrors;
import dev.dynaferry.base.Failure;
import dev.dynaferry.store.Upload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;
import software.amazon.awssdk.utils.Md5Utils;

/** Holds one part at a time. A file that fits in one is a single put. */
final class S3Upload extends Upload {
  private static final int PART_BYTES = 8 * 1024 * 1024;

  /** Parts grow after each so many, so that S3's 10,000 hold over 400 GB. */
  private static final int PARTS_PER_SIZE = 1000;

  private final S3File file;
  private final List<CompletedPart> parts = new ArrayList<>();
  private final PartBuffer buffer = new PartBuffer();
  private @Nullable String uploadId;
  private boolean closed;

  S3Upload(S3File file) {
    this.file = file;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    checkOpen();
    for (int done = 0; done < length; ) {
      if (buffer.size() == partBytes()) {
        sendPart();
      }
      int count = Math.min(length - done, partBytes() - buffer.size());
      try {
        buffer.write(bytes, offset + done, count);
      } catch (IOException e) {
        throw cannotBuffer(e);
      }
      done += count;
    }
  }

  private int partBytes() {
    return PART_BYTES * (1 + parts.size() / PARTS_PER_SIZE);
  }

  private void sendPart() {
    try {
      if (uploadId == null) {
        uploadId =
            file.write(
                    s3 ->
                        s3.createMultipartUpload(
                            call -> call.bucket(file.bucket()).key(file.key())))
                .uploadId();
      }
      UploadPartRequest part =
          UploadPartRequest.builder()
              .bucket(file.bucket())
              .key(file.key())
              .uploadId(uploadId)
              .partNumber(parts.size() + 1)
              .contentMD5(Md5Utils.md5AsBase64(buffer.open()))
              .build();
      RequestBody body =
          RequestBody.fromContentProvider(buffer::open, buffer.size(), "application/octet-stream");
      String entityTag = file.write(s3 -> s3.uploadPart(part, body)).eTag();
      parts.add(CompletedPart.builder().partNumber(part.partNumber()).eTag(entityTag).build());
      buffer.clear();
    } catch (IOException e) {
      throw cannotBuffer(e);
    } catch (Failure failure) {
      close(); // The caller's last write is partly lost, so the file must never be published.
      throw failure;
    }
  }

  private Failure cannotBuffer(IOException cause) {
    close();
    return new Failure(
        Failure.Kind.FAILED,
        "Cannot write %s: its next part cannot be kept in %s. Make room there, or set JAVA_TOOL_OPTIONS=-Djava.io.tmpdir=FOLDER"
            .formatted(file, System.getProperty("java.io.tmpdir")),
        cause);
  }

  @Override
  public boolean create() {
    return publish("*");
  }

  @Override
  public void put() {
    publish(null);
  }

  private boolean publish(@Nullable String ifNoneMatch) {
    checkOpen();
    try {
      if (uploadId == null) {
        byte[] whole = IOUtils.toByteArray(buffer.open(), buffer.size());
        return file.put(whole, /* ifMatch= */ null, ifNoneMatch);
      }
      sendPart();
      file.write(
          s3 ->
              s3.completeMultipartUpload(
                  call ->
                      call.bucket(file.bucket())
                          .key(file.key())
                          .uploadId(uploadId)
                          .ifNoneMatch(ifNoneMatch)
                          .multipartUpload(upload -> upload.parts(parts))));
      uploadId = null;
      return true;
    } catch (IOException e) {
      throw cannotBuffer(e);
    } catch (Failure failure) {
      // Completion can report its error inside a reply that began as HTTP 200.
      if (AwsErrors.status(failure) == S3File.PRECONDITION_FAILED
          || AwsErrors.code(failure).equals("PreconditionFailed")) {
        return false;
      }
      throw failure;
    } finally {
      close();
    }
  }

  private void checkOpen() {
    if (closed) {
      throw Failure.failed("Cannot write " + file + ": its upload has ended");
    }
  }

  @Override
  public void close() {
    closed = true;
    buffer.close();
    String unfinished = uploadId;
    uploadId = null;
    if (unfinished != null) {
      try {
        file.write(
            s3 ->
                s3.abortMultipartUpload(
                    call -> call.bucket(file.bucket()).key(file.key()).uploadId(unfinished)));
      } catch (Failure ignored) {
        // No reader sees the parts, and this must not hide why the upload ended.
      }
    }
  }
}
