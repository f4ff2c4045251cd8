package io.lagdrill.runtime.probe;

import java.util.OptionalLong;

/** What a source has learnt about its brokers' hosts that does not change during a drill. */
interface BrokerHostInfo {
  OptionalLong memoryBytes();

  default OptionalLong openFilesLimit() {
    return OptionalLong.empty();
  }
}
