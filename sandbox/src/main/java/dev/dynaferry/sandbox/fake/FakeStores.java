package dev.dynaferry.sandbox.fake;

import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.Stores;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** Stores over one set of files, so that a file is seen from every root that encloses it. */
public final class FakeStores implements Stores {
  private final ConcurrentNavigableMap<String, FileStore.Content> files =
      new ConcurrentSkipListMap<>();

  @Override
  public FakeStore open(String root) {
    return new FakeStore(files, root.endsWith("/") ? root : root + "/");
  }
}
