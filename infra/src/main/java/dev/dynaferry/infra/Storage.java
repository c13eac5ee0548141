package dev.dynaferry.infra;

import static java.util.Objects.requireNonNull;

import dev.dynaferry.base.Failure;
import dev.dynaferry.store.StorageLayout;
import org.jspecify.annotations.Nullable;
import software.amazon.awscdk.Duration;
import software.amazon.awscdk.services.kms.IKey;
import software.amazon.awscdk.services.s3.BlockPublicAccess;
import software.amazon.awscdk.services.s3.Bucket;
import software.amazon.awscdk.services.s3.BucketEncryption;
import software.amazon.awscdk.services.s3.CfnBucket;
import software.amazon.awscdk.services.s3.IBucket;
import software.amazon.awscdk.services.s3.LifecycleRule;
import software.constructs.Construct;

/** The bucket, which holds all state and outlives the stack. */
final class Storage {
  private Storage() {}

  static IBucket create(Construct scope, @Nullable IKey key) {
    Bucket bucket =
        Bucket.Builder.create(scope, "Bucket")
            .versioned(true)
            .encryption(key == null ? BucketEncryption.S3_MANAGED : BucketEncryption.KMS)
            .encryptionKey(key)
            // Without it, each checkpoint would be a paid call to KMS.
            .bucketKeyEnabled(key == null ? null : Boolean.TRUE)
            .blockPublicAccess(BlockPublicAccess.BLOCK_ALL)
            .enforceSsl(true)
            .removalPolicy(Dynaferry.LASTING)
            .build();
    expireWorkingFiles(bucket);
    bucket.addLifecycleRule(
        LifecycleRule.builder()
            .id("dynaferry-old-versions")
            .noncurrentVersionExpiration(Duration.days(30))
            .expiredObjectDeleteMarker(true)
            .abortIncompleteMultipartUploadAfter(Duration.days(2))
            .build());
    // The Bucket's own switch for this would add a custom resource, with a function and a role.
    resource(bucket)
        .addPropertyOverride(
            "NotificationConfiguration.EventBridgeConfiguration.EventBridgeEnabled", true);
    return bucket;
  }

  /** Prepares the user's own bucket, touching no prefix but Dynaferry's. */
  static IBucket adopt(IBucket bucket) {
    if (bucket instanceof Bucket defined) {
      if (resource(defined).getVersioningConfiguration() == null) {
        throw Failure.badInput(
            "Cannot use the bucket %s: a load reads the version of a file that was uploaded;"
                + " set versioned(true)",
            defined.getNode().getPath());
      }
      expireWorkingFiles(defined);
    }
    bucket.enableEventBridgeNotification();
    return bucket;
  }

  private static void expireWorkingFiles(Bucket bucket) {
    bucket.addLifecycleRule(
        LifecycleRule.builder()
            .id("dynaferry-staging")
            .prefix(StorageLayout.STAGING)
            .expiration(Duration.days(StorageLayout.STAGING_DAYS))
            .noncurrentVersionExpiration(Duration.days(1))
            .abortIncompleteMultipartUploadAfter(Duration.days(2))
            .build());
    bucket.addLifecycleRule(
        LifecycleRule.builder()
            .id("dynaferry-state")
            .prefix(StorageLayout.STATE)
            .noncurrentVersionExpiration(Duration.days(1))
            .build());
  }

  private static CfnBucket resource(Bucket bucket) {
    return (CfnBucket) requireNonNull(bucket.getNode().getDefaultChild());
  }
}
