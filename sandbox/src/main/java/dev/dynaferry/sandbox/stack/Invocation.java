package dev.dynaferry.sandbox.stack;

/**
 * One finished call of a function.
 *
 * @param function its short name
 * @param reply what the handler wrote, or Lambda's error object
 * @param failed whether the handler threw or timed out, or Lambda refused to call it
 */
public record Invocation(String function, String event, String reply, boolean failed) {}
