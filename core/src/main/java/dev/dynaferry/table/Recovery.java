package dev.dynaferry.table;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A table's point-in-time recovery, from which DynamoDB writes exports to S3. They take none of the
 * table's capacity. Errors are {@code Failure}s.
 */
public interface Recovery {
  Duration SHORTEST_INCREMENT = Duration.ofMinutes(15);
  Duration LONGEST_INCREMENT = Duration.ofHours(24);

  /** The list price in us-east-1, for a GB of the table or of the changes that are exported. */
  double DOLLARS_TO_EXPORT_A_GB = 0.10;

  /** The same, for keeping recovery on for a month. */
  double DOLLARS_A_GB_MONTH = 0.20;

  /** The times that can be exported now. The latest is some minutes ago. */
  record Reach(Instant earliest, Instant latest) {}

  /**
   * An export in DynamoDB JSON. Its times are in whole seconds.
   *
   * @param token for eight hours, the same request with it gives the same export
   * @param folder an {@code s3://} prefix, to which DynamoDB writes with the caller's permissions
   * @param kmsKey that of its files; null for S3's own encryption
   * @param since null for all items; otherwise each item that has changed since, with both images
   */
  record Request(
      String token,
      String tableArn,
      String folder,
      @Nullable String kmsKey,
      @Nullable Instant since,
      Instant at) {}

  /**
   * How an export stands.
   *
   * @param failure set if it is over, and has failed
   */
  record Progress(boolean isOver, @Nullable String failure) {}

  /** Empty if recovery is off. */
  Optional<Reach> reach();

  /**
   * Starts an export, and gives its id, which also names its folder. BAD_INPUT if recovery is off,
   * or does not reach the request's times.
   */
  String start(Request request);

  Progress progress(String tableArn, String export);
}
