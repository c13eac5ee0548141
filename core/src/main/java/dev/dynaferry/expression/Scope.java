package dev.dynaferry.expression;

import java.time.Instant;
import java.util.function.Supplier;

/**
 * What an expression depends on beside its item.
 *
 * @param maskKey asked for only when a keyed mask is evaluated
 */
public record Scope(Instant now, Supplier<MaskKey> maskKey) {}
