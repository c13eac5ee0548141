package dev.dynaferry.report;

/** How many rows or items differ from an earlier state, and in what way. */
public record ChangeCounts(long added, long changed, long removed) {}
