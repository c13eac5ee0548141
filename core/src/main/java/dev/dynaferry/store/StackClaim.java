package dev.dynaferry.store;

import dev.dynaferry.base.Failure;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Says which stack a dataset's or target's folders in a bucket belong to. Two stacks with that name
 * in one bucket would share its runs and leases, and both load each upload.
 */
public record StackClaim(FileStore bucket, String stack, String name) {
  /** The stack that has claimed a name, if the store is a stack's bucket. */
  public static Optional<String> holder(FileStore store, String name) {
    return store.readJson(new StorageLayout(name).claim(), String.class);
  }

  /** Claims the name if no stack has, and fails if another has. */
  public void require() {
    requireIs(
        holder(bucket, name).orElseGet(() -> bucket.createOrRead(path(), stack, String.class)));
  }

  /**
   * Fails if another stack has claimed the name, and claims nothing.
   *
   * @param isThisStack tells the names under which this stack may have claimed it
   */
  public void requireNoOther(Predicate<String> isThisStack) {
    holder(bucket, name).filter(isThisStack.negate()).ifPresent(this::requireIs);
  }

  private String path() {
    return new StorageLayout(name).claim();
  }

  private void requireIs(String owner) {
    if (!owner.equals(stack)) {
      throw Failure.failed(
          "Cannot use %s in the stack %s: in this bucket, that name belongs to the stack %s. Use another name or bucket. To move it here, take it out of that stack, and then delete %s",
          name, stack, owner, bucket.locate(path()));
    }
  }
}
