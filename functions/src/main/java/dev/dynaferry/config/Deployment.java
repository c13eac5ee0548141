package dev.dynaferry.config;

import org.jspecify.annotations.Nullable;

/**
 * What a deployed function is told by its environment.
 *
 * @param dataset the function's dataset, unless it belongs to a target
 * @param target the function's target, or the one that its dataset sends to
 * @param taskQueueUrl the task queue of the function's own dataset or target
 * @param targetQueueUrl the record queue of {@code target}; or, for a dataset that sends to a
 *     target without one, that target's task queue
 */
public record Deployment(
    String stack,
    String bucket,
    @Nullable DatasetConfig dataset,
    @Nullable TargetConfig target,
    String taskQueueUrl,
    @Nullable String targetQueueUrl,
    @Nullable String glueDatabase) {}
