package io.lagdrill.runtime.probe;

import io.lagdrill.core.unit.Seconds;
import io.lagdrill.infra.kafka.KafkaAccess;
import java.time.Duration;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/** A source that uses Kafka's Admin API. The more partitions there are, the less often it polls. */
abstract class AdminSource implements SignalSource {
  static final int TIMEOUT_MILLIS = 4000;

  private static final int MAX_PARTITIONS_PER_SECOND = 3000;

  private final KafkaAccess kafka;
  private final Duration maxAge;
  private @Nullable Admin admin;

  /** The number of partitions in the last response, which sets the polling interval. */
  int partitionCount;

  AdminSource(KafkaAccess kafka, Duration maxAge) {
    this.kafka = kafka;
    this.maxAge = maxAge;
  }

  final Admin admin() {
    if (admin == null) {
      admin = kafka.admin();
    }
    return admin;
  }

  @Override
  public final Duration maxAge() {
    return maxAge;
  }

  @Override
  public final Duration interval() {
    return Seconds.duration(
        Math.min(
            Seconds.of(maxAge) / 3,
            Math.max(1, (double) partitionCount / MAX_PARTITIONS_PER_SECOND)));
  }

  @Override
  public final void close() {
    if (admin != null) {
      admin.close(Duration.ZERO);
      admin = null;
    }
  }
}
