package io.lagdrill.drill.message;

import io.lagdrill.drill.value.Value;
import java.util.List;
import java.util.function.Supplier;

/**
 * The compiled messages of one topic, which all producers of a process share.
 *
 * @param writers the forms that the messages take in turn. It has one if the values are plain.
 * @param shapes the values before they were compiled, from which their fields can be told
 * @param unpaddedBytes the typical size of a value without its padding
 */
record TopicWriters(
    TopicIdentity identity,
    List<MessageWriter> writers,
    Supplier<List<Value>> shapes,
    int unpaddedBytes) {}
