package dev.dynaferry.store;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dynaferry.job.JobsOnFakes;
import java.util.List;
import org.junit.jupiter.api.Test;

class StackClaimTest extends JobsOnFakes {
  private final FileStore bucket = stores.open("s3://bucket");

  @Test
  void aNameInABucketIsOneStacksUntilItsClaimIsDeleted() {
    StackClaim first = new StackClaim(bucket, "First", "orders");
    StackClaim second = new StackClaim(bucket, "Second", "orders");
    first.require();
    first.require();
    new StackClaim(bucket, "Second", "people").require();

    String file = new StorageLayout("orders").claim();
    assertThatThrownBy(second::require).hasMessageContainingAll("stack First", bucket.locate(file));

    bucket.delete(List.of(file));
    second.require();
    assertThatThrownBy(first::require).hasMessageContaining("stack Second");
  }
}
