package io.lagdrill.runtime.probe;

import java.util.OptionalLong;

/**
 * A source that also knows the limits of the brokers' hosts, which do not change during a drill.
 */
interface BrokerHostInfo {
  OptionalLong memoryBytes();

  default OptionalLong openFilesLimit() {
    return OptionalLong.empty();
  }
}
