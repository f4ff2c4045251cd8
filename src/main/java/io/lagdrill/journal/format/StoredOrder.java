package io.lagdrill.journal.format;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rates that were in force. After a resume, the guards' ramps start from them. */
record StoredOrder(Load load, Map<String, Group> groups) {

  /** The rate of the producers, and their mix of topics. */
  @JsonIgnoreProperties("quota")
  record Load(double perSecond, Map<String, Double> shares, @Nullable Double limit) {}

  /** Whether a group's consumers were running, and under which cap. */
  @JsonIgnoreProperties({"consumers", "sink", "mishaps"})
  record Group(String activity, double cap) {}
}
