package io.lagdrill.engine.protocol;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.OptionalDouble;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/** An immutable histogram of durations that is accurate to 1% and grows to hold any value. */
public final class LatencyHistogram {
  private static final int SIGNIFICANT_DIGITS = 2;
  public static final LatencyHistogram NONE =
      new LatencyHistogram(new Histogram(SIGNIFICANT_DIGITS));

  private final Histogram micros;

  private LatencyHistogram(Histogram micros) {
    this.micros = micros;
  }

  /** Records durations from any thread. */
  public static final class Meter {
    private final Recorder recorder = new Recorder(SIGNIFICANT_DIGITS);
    private LatencyHistogram total = NONE;

    public void record(long nanos, long times) {
      recorder.recordValueWithCount(Math.max(0, nanos / 1000), times);
    }

    /** Returns everything that has been recorded so far. */
    public synchronized LatencyHistogram total() {
      total = total.plus(new LatencyHistogram(recorder.getIntervalHistogram()));
      return total;
    }
  }

  public LatencyHistogram plus(LatencyHistogram other) {
    Histogram sum = new Histogram(SIGNIFICANT_DIGITS);
    sum.add(micros);
    sum.add(other.micros);
    return new LatencyHistogram(sum);
  }

  /** Returns what was recorded after an earlier total of the same meters. */
  public LatencyHistogram since(LatencyHistogram earlier) {
    Histogram rest = micros.copy();
    rest.subtract(earlier.micros);
    return new LatencyHistogram(rest);
  }

  /** Returns a percentile from 0 to 100 in seconds, or empty if nothing was recorded. */
  public OptionalDouble percentile(double percentile) {
    return micros.getTotalCount() == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of(micros.getValueAtPercentile(percentile) / 1e6);
  }

  @JsonValue
  synchronized byte[] encoded() {
    ByteBuffer buffer = ByteBuffer.allocate(micros.getNeededByteBufferCapacity());
    return Arrays.copyOf(buffer.array(), micros.encodeIntoCompressedByteBuffer(buffer));
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static LatencyHistogram decode(byte[] encoded) throws DataFormatException {
    return new LatencyHistogram(
        Histogram.decodeFromCompressedByteBuffer(ByteBuffer.wrap(encoded), 0));
  }
}
