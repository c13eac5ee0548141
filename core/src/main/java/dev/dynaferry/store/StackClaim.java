package dev.dynaferry.store;

import dev.dynaferry.base.Failure;

/**
 * Says which stack a dataset's or target's folders in a bucket belong to. Two stacks with that name
 * in one bucket would share its runs and leases, and both load each upload.
 */
public record StackClaim(FileStore bucket, String stack, String name) {
  /** Claims the name if no stack has, and fails if another has. */
  public void require() {
    String path = new StorageLayout(name).claim();
    String owner =
        bucket
            .readJson(path, String.class)
            .orElseGet(() -> bucket.createOrRead(path, stack, String.class));
    if (!owner.equals(stack)) {
      throw Failure.failed(
          "Cannot use %s in the stack %s: in this bucket, that name belongs to the stack %s. Use another name or bucket. To move it here, take it out of that stack, and then delete %s",
          name, stack, owner, bucket.locate(path));
    }
  }
}
