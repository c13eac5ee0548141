package dev.dynaferry.fake;

import dev.dynaferry.expression.MaskKey;
import java.util.function.Supplier;

/** The mask key of runs that have no work folder or stack to give them one. */
public final class MaskKeys {
  public static final Supplier<MaskKey> FIXED = () -> new MaskKey("not a secret");

  private MaskKeys() {}
}
