package io.lagdrill.runtime.probe;

import java.util.OptionalLong;

/**
 * A directory in which a broker keeps its logs.
 *
 * @param totalBytes of its volume; brokers before Kafka 3.3 and some managed ones do not say
 */
record LogDir(String path, OptionalLong totalBytes, OptionalLong usableBytes) {}
