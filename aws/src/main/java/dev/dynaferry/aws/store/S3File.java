package dev.dynaferry.aws.store;

import dev.dynaferry.aws.client.AwsErrors;
import dev.dynaferry.aws.client.Retries;
import dev.dynaferry.base.Failure;
import java.io.ByteArrayInputStream;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.utils.Md5Utils;

/** One key of a bucket, and what reading and writing it have in common. */
record S3File(Supplier<S3Client> client, String bucket, String key) {
  static final int PRECONDITION_FAILED = 412;
  private static final int CONFLICT = 409;

  <T> T read(Function<S3Client, T> call) {
    // Without the right to list, S3 answers for a missing file as for a forbidden one.
    return call("read", "s3:GetObject and s3:ListBucket", call);
  }

  <T> T write(Function<S3Client, T> call) {
    return call("write", "s3:PutObject", call);
  }

  <T> T call(String verb, String action, Function<S3Client, T> call) {
    return AwsErrors.call(verb + " " + this, action, () -> call.apply(client.get()));
  }

  /** Describes the file, or one version of it, or fails unless it has this ETag. */
  HeadObjectResponse head(@Nullable String versionId, @Nullable String ifMatch) {
    return read(
        s3 ->
            s3.headObject(
                call -> call.bucket(bucket).key(key).versionId(versionId).ifMatch(ifMatch)));
  }

  /** Puts the whole file. False if the condition of either header fails. */
  boolean put(byte[] bytes, @Nullable String ifMatch, @Nullable String ifNoneMatch) {
    PutObjectRequest request =
        PutObjectRequest.builder()
            .bucket(bucket)
            .key(key)
            .ifMatch(ifMatch)
            .ifNoneMatch(ifNoneMatch)
            // MD5 is the one checksum of a body that S3 and all its look-alikes verify.
            .contentMD5(Md5Utils.md5AsBase64(bytes))
            .build();
    RequestBody body =
        RequestBody.fromContentProvider(
            () -> new ByteArrayInputStream(bytes), bytes.length, "application/octet-stream");
    Retries retries = new Retries();
    while (true) {
      try {
        write(s3 -> s3.putObject(request, body));
        return true;
      } catch (Failure failure) {
        int status = AwsErrors.status(failure);
        if (status == PRECONDITION_FAILED || (ifMatch != null && isAbsent(failure))) {
          return false;
        }
        if (status != CONFLICT) {
          throw failure;
        }
        retries.pauseOrThrow(failure);
      }
    }
  }

  /** Whether the file is missing, and not its bucket. */
  static boolean isAbsent(Failure failure) {
    return AwsErrors.status(failure) == 404 && !AwsErrors.code(failure).equals("NoSuchBucket");
  }

  /** An ETag without its quotes, as S3's events give it. */
  static String version(String entityTag) {
    return entityTag.replace("\"", "");
  }

  static String entityTag(String version) {
    return '"' + version(version) + '"';
  }

  @Override
  public String toString() {
    return "s3://" + bucket + "/" + key;
  }
}
