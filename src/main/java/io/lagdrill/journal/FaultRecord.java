package io.lagdrill.journal;

import org.jspecify.annotations.Nullable;

/**
 * One occurrence of a fault. It is written before the fault is done and again once it is undone.
 *
 * @param number counts the run's occurrences from 1
 * @param fault its position in the drill file
 * @param target the group or broker that it hit, if it has one
 * @param undone null while its undo is owed
 */
public record FaultRecord(
    int number, int fault, @Nullable String target, double begun, @Nullable Double undone) {}
