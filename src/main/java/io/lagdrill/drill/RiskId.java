package io.lagdrill.drill;

import java.util.Locale;

/** Identifies a risk that a report can raise. */
public enum RiskId {
  CANARY_HARMED,
  DATABASE_BOUND,
  LOCK_CONTENTION,
  SLOWS_WITH_SIZE,
  REJECTIONS,
  NO_OP_WRITES,
  BROKER_QUOTA,
  UNEXPLAINED_STALL,
  POOL_EXHAUSTED,
  DISK_BOUND,
  REBALANCE_STORM,
  SLOW_POLL,
  FETCH_STARVED,
  GC_PRESSURE,
  IDLE_CONSUMERS,
  UNEVEN_ASSIGNMENT,
  HOT_PARTITION,
  LEADER_SKEW,
  REPLICAS_BEHIND,
  SWAPPING,
  HOST_LIMITS,
  SMALL_BATCHES,
  RETENTION_RISK,
  WARM_CACHE,
  CLIENT_BOUND,
  WEAK_RIG;

  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }
}
