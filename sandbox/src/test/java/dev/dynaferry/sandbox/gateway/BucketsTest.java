package dev.dynaferry.sandbox.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dynaferry.sandbox.iam.Policy;
import dev.dynaferry.sandbox.server.LocalAws;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

class BucketsTest {
  private static final LocalAws AWS = LocalAws.shared();
  private static final S3Client S3 = AWS.client(S3Client.builder());

  private final String bucket = "bucket-" + UUID.randomUUID();

  @BeforeEach
  void createBucket() {
    AWS.gateway().buckets().create(bucket, true, true);
  }

  @Test
  void keepsObjectsAsFilesWhateverTheirNames() throws IOException {
    String key = "a folder/50% + more=yes&no?.csv";
    put(key, "0123456789");
    put("empty", "");

    assertThat(Files.readString(AWS.bucketFolder(bucket).resolve(key))).isEqualTo("0123456789");
    assertThat(
            S3.getObjectAsBytes(get -> get.bucket(bucket).key(key).range("bytes=2-4"))
                .asUtf8String())
        .isEqualTo("234");
    assertThat(S3.headObject(head -> head.bucket(bucket).key(key)).contentLength()).isEqualTo(10);
    assertThat(read("empty", null)).isEmpty();
    assertThat(S3.listObjectsV2(list -> list.bucket(bucket)).contents())
        .extracting(S3Object::key)
        .containsExactly(key, "empty");
  }

  @Test
  void joinsTheParts() {
    byte[] first = new byte[5 << 20];
    new Random(1).nextBytes(first);
    String upload = S3.createMultipartUpload(create -> create.bucket(bucket).key("big")).uploadId();
    List<CompletedPart> parts = new ArrayList<>();
    for (byte[] content : List.of(first, new byte[] {7})) {
      int number = parts.size() + 1;
      String tag =
          S3.uploadPart(
                  part -> part.bucket(bucket).key("big").uploadId(upload).partNumber(number),
                  RequestBody.fromBytes(content))
              .eTag();
      parts.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
    }
    S3.completeMultipartUpload(
        done ->
            done.bucket(bucket)
                .key("big")
                .uploadId(upload)
                .multipartUpload(all -> all.parts(parts)));

    byte[] expected = Arrays.copyOf(first, first.length + 1);
    expected[first.length] = 7;
    assertThat(
            Arrays.mismatch(
                S3.getObjectAsBytes(get -> get.bucket(bucket).key("big")).asByteArray(), expected))
        .isEqualTo(-1);
  }

  @Test
  void letsOneOfManyRacingConditionalPutsWin() {
    for (int round = 0; round < 10; round++) {
      String key = "race/" + round;
      List<String> creators = race(key, "created by ", put -> put.ifNoneMatch("*"));
      assertThat(creators).containsExactly(read(key, null));

      String tag = S3.headObject(head -> head.bucket(bucket).key(key)).eTag();
      List<String> replacers = race(key, "replaced by ", put -> put.ifMatch(tag));
      assertThat(replacers).containsExactly(read(key, null));
    }
  }

  @Test
  void givesEachUploadsBytesByTheVersionInItsEvent() {
    List<JsonNode> events = new ArrayList<>();
    Consumer<JsonNode> subscriber = events::add;
    AWS.gateway().events().subscribe(subscriber);
    put("inbox/prices/today.csv", "first");
    put("inbox/prices/today.csv", "the second");
    AWS.gateway().events().unsubscribe(subscriber);
    S3.deleteObject(delete -> delete.bucket(bucket).key("inbox/prices/today.csv"));

    assertThat(events)
        .extracting(event -> event.at("/detail/object"))
        .extracting(
            object ->
                object.path("size")
                    + " "
                    + read(object.path("key").asText(), object.path("version-id").asText()))
        .containsExactly("5 first", "10 the second");
  }

  @Test
  void hidesThatAKeyIsMissingFromWhoeverMayNotList() {
    S3Client reader = Sessions.client(S3Client.builder(), Policy.allowing("s3:GetObject"));

    assertThatThrownBy(() -> read("absent", null)).isInstanceOf(NoSuchKeyException.class);
    assertThatThrownBy(() -> reader.getObjectAsBytes(get -> get.bucket(bucket).key("absent")))
        .isInstanceOfSatisfying(S3Exception.class, e -> assertThat(e.statusCode()).isEqualTo(403));
  }

  /** The contents that were reported as written. */
  private List<String> race(
      String key, String prefix, Consumer<PutObjectRequest.Builder> condition) {
    List<CompletableFuture<Optional<String>>> racers = new ArrayList<>();
    for (int racer = 0; racer < 8; racer++) {
      String content = prefix + racer;
      racers.add(
          CompletableFuture.supplyAsync(
              () -> {
                try {
                  S3.putObject(
                      put -> condition.accept(put.bucket(bucket).key(key)),
                      RequestBody.fromString(content));
                  return Optional.of(content);
                } catch (S3Exception e) {
                  assertThat(e.statusCode()).isEqualTo(412);
                  return Optional.empty();
                }
              },
              task -> new Thread(task).start()));
    }
    return racers.stream().flatMap(racer -> racer.join().stream()).toList();
  }

  private void put(String key, String content) {
    S3.putObject(put -> put.bucket(bucket).key(key), RequestBody.fromString(content));
  }

  private String read(String key, String version) {
    return S3.getObjectAsBytes(get -> get.bucket(bucket).key(key).versionId(version))
        .asUtf8String();
  }
}
