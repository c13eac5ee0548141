package dev.dynaferry.cli.backend.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dynaferry.base.Failure;
import dev.dynaferry.cli.console.Console;
import dev.dynaferry.expression.MaskKey;
import dev.dynaferry.store.FileStore;
import dev.dynaferry.store.StorageLayout;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The key of a command's masks: that of its environment, or else the work folder's own. */
public final class LocalMaskKey implements Supplier<MaskKey> {
  private static final String VARIABLE = "DYNAFERRY_MASK_KEY";
  private static final String FILE = StorageLayout.STATE + "mask-key";

  private final WorkFolder folder;
  private final Console console;
  private @Nullable MaskKey key;

  public LocalMaskKey(WorkFolder folder, Console console) {
    this.folder = folder;
    this.console = console;
  }

  @Override
  public synchronized MaskKey get() {
    if (key == null) {
      String given = console.shell().environment().get(VARIABLE);
      if (given != null && given.isBlank()) {
        throw Failure.badInput(
            "Cannot use " + VARIABLE + ": it is empty. Give it a long random text, or unset it");
      }
      key = new MaskKey(given != null ? given : stored());
    }
    return key;
  }

  private String stored() {
    FileStore store = folder.loads();
    if (store.stat(FILE).isEmpty()) {
      folder.prepareState();
      byte[] random = new byte[32];
      new SecureRandom().nextBytes(random);
      if (store.create(FILE, HexFormat.of().formatHex(random).getBytes(UTF_8))) {
        console.tell(
            "Made a new mask key in %s. Masks stay the same only under that key: keep it secret, and give it as %s elsewhere."
                .formatted(store.locate(FILE), VARIABLE));
      }
    }
    return store
        .read(FILE)
        .map(file -> new String(file.bytes(), UTF_8).strip())
        .filter(text -> !text.isEmpty())
        .orElseThrow(
            () -> Failure.failed("Cannot use the mask key in %s: it is empty", store.locate(FILE)));
  }
}
