package dev.dynaferry.engine.run;

import dev.dynaferry.base.Amount;
import org.jspecify.annotations.Nullable;

/**
 * What a run shows with its {@link Question}.
 *
 * @param preview what it would report
 * @param tableItems how many items its table holds, if that is known
 * @param limitPassed the {@code max_deletes} that makes it ask, if that does
 */
public record Findings(Tally preview, @Nullable Long tableItems, @Nullable Amount limitPassed) {}
