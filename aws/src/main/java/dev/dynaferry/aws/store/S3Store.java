package dev.dynaferry.aws.store;

import static dev.dynaferry.aws.client.AwsErrors.unless;

import dev.dynaferry.aws.client.AwsErrors;
import dev.dynaferry.aws.client.Retries;
import dev.dynaferry.base.Failure;
import dev.dynaferry.job.load.input.Content;
import dev.dynaferry.store.FileInfo;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorePaths;
import dev.dynaferry.store.Upload;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Error;

/** Files under a prefix of an S3 bucket. */
public final class S3Store implements FileStore {
  private static final Pattern BUCKET = Pattern.compile("[A-Za-z0-9][\\w.-]{2,254}");
  private static final int MAX_KEYS = 1000;

  private final Supplier<S3Client> client;
  private final String bucket;
  private final String root;

  public S3Store(Supplier<S3Client> client, String bucket, String prefix) {
    if (!BUCKET.matcher(bucket).matches()) {
      throw Failure.badSetup(
          "Cannot use the bucket name \"" + bucket + "\": write s3://bucket or s3://bucket/prefix");
    }
    this.client = client;
    this.bucket = bucket;
    root = StorePaths.folderPrefix(prefix);
  }

  @Override
  public String locate(String path) {
    String location = "s3://" + bucket + "/" + root + StorePaths.checkPrefix(path);
    return path.isEmpty() ? location.substring(0, location.length() - 1) : location;
  }

  @Override
  public Optional<Content> read(String path) {
    return unless(S3File::isAbsent, () -> get(file(path), null));
  }

  @Override
  public byte[] read(String path, long offset, int length) {
    // HTTP has no empty range.
    if (length == 0 && stat(path).isPresent()) {
      return new byte[0];
    }
    byte[] bytes =
        get(file(path), "bytes=" + offset + "-" + (offset + Math.max(1, length) - 1)).bytes();
    if (bytes.length != length) {
      throw Failure.failed("Cannot read " + locate(path) + ": it is shorter than expected");
    }
    return bytes;
  }

  private Content get(S3File file, @Nullable String range) {
    return file.read(
        s3 ->
            s3.getObject(call -> call.bucket(bucket).key(file.key()).range(range), S3Store::whole));
  }

  /** Reads a body within the SDK's attempt, so that one that is cut off is asked for again. */
  private static Content whole(GetObjectResponse response, InputStream body) {
    try {
      byte[] bytes = body.readAllBytes();
      if (response.contentLength() != null && bytes.length != response.contentLength()) {
        throw RetryableException.create("The reply was cut off");
      }
      return new Content(bytes, S3File.version(response.eTag()));
    } catch (IOException e) {
      throw RetryableException.create("The reply was cut off", e);
    }
  }

  @Override
  public InputStream open(FileInfo file, long offset) {
    return new S3Download(file(file.path()), file, offset);
  }

  @Override
  public Optional<FileInfo> stat(String path) {
    // Reading a file by its version's id takes a permission of its own.
    return statVersion(path).map(file -> new FileInfo(path, file.size(), file.version()));
  }

  @Override
  public Optional<FileInfo> statVersion(String path) {
    return unless(S3File::isAbsent, () -> file(path).head(null, null))
        .map(
            found ->
                new FileInfo(
                    path, found.contentLength(), S3File.version(found.eTag()), found.versionId()));
  }

  @Override
  public List<FileInfo> list(String prefix, String after, int limit) {
    ListObjectsV2Request request =
        listing(prefix)
            .startAfter(after.isEmpty() ? null : root + after)
            .maxKeys(Math.max(1, Math.min(limit, MAX_KEYS)))
            .build();
    return AwsErrors.call(
        "list " + locate(prefix),
        "s3:ListBucket",
        () ->
            client.get().listObjectsV2Paginator(request).contents().stream()
                // The console's "Create folder" leaves an empty object that is no file.
                .filter(object -> !object.key().endsWith("/"))
                .limit(limit)
                .map(
                    object ->
                        new FileInfo(
                            object.key().substring(root.length()),
                            object.size(),
                            S3File.version(object.eTag()),
                            null,
                            object.lastModified()))
                .toList());
  }

  @Override
  public List<String> folders(String folder) {
    ListObjectsV2Request request = listing(StorePaths.folderPrefix(folder)).delimiter("/").build();
    return AwsErrors.call(
        "list " + locate(folder),
        "s3:ListBucket",
        () ->
            client.get().listObjectsV2Paginator(request).commonPrefixes().stream()
                .map(CommonPrefix::prefix)
                .map(prefix -> prefix.substring(request.prefix().length(), prefix.length() - 1))
                .filter(name -> !name.isEmpty())
                .sorted(StorePaths.ORDER)
                .toList());
  }

  private ListObjectsV2Request.Builder listing(String prefix) {
    return ListObjectsV2Request.builder()
        .bucket(bucket)
        .prefix(root + StorePaths.checkPrefix(prefix))
        .encodingType(EncodingType.URL);
  }

  @Override
  public boolean create(String path, byte[] bytes) {
    return file(path).put(bytes, /* ifMatch= */ null, /* ifNoneMatch= */ "*");
  }

  @Override
  public boolean replace(String path, byte[] bytes, String version) {
    return file(path).put(bytes, S3File.entityTag(version), /* ifNoneMatch= */ null);
  }

  @Override
  public void put(String path, byte[] bytes) {
    file(path).put(bytes, /* ifMatch= */ null, /* ifNoneMatch= */ null);
  }

  @Override
  public Optional<String> keyOfNewFile(String path) {
    S3File file = file(path);
    String key =
        file.write(
                s3 ->
                    s3.putObject(call -> call.bucket(bucket).key(file.key()), RequestBody.empty()))
            .ssekmsKeyId();
    delete(List.of(path));
    return Optional.ofNullable(key);
  }

  @Override
  public Upload upload(String path) {
    return new S3Upload(file(path));
  }

  @Override
  public void delete(List<String> paths) {
    List<String> keys = paths.stream().map(path -> file(path).key()).toList();
    for (int start = 0; start < keys.size(); start += MAX_KEYS) {
      Retries retries = new Retries();
      List<S3Error> errors =
          deleteOnce(keys.subList(start, Math.min(keys.size(), start + MAX_KEYS)));
      while (!errors.isEmpty()) {
        S3Error first = errors.get(0);
        retries.pauseOrThrow(
            AwsErrors.ofEntry(
                "delete s3://" + bucket + "/" + first.key(),
                "s3:DeleteObject",
                first.code(),
                true));
        errors = deleteOnce(errors.stream().map(S3Error::key).toList());
      }
    }
  }

  private List<S3Error> deleteOnce(List<String> keys) {
    List<ObjectIdentifier> objects =
        keys.stream().map(key -> ObjectIdentifier.builder().key(key).build()).toList();
    return AwsErrors.call(
            "delete files under " + locate(""),
            "s3:DeleteObject",
            () ->
                client
                    .get()
                    .deleteObjects(
                        call ->
                            call.bucket(bucket)
                                .delete(batch -> batch.objects(objects).quiet(true))))
        .errors();
  }

  private S3File file(String path) {
    return new S3File(client, bucket, root + StorePaths.checkFile(path));
  }
}
