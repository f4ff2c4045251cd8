package io.lagdrill.runtime.probe;

import java.util.OptionalLong;

/**
 * A directory in which a broker keeps its logs.
 *
 * @param totalBytes the size of its volume, which brokers before Kafka 3.3 and some managed ones do
 *     not report
 */
record LogDir(String path, OptionalLong totalBytes, OptionalLong usableBytes) {}
