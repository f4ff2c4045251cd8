package io.lagdrill.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lagdrill.drill.SizeMix;
import io.lagdrill.protocol.Stamp;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * Ready-made values of each size, so that sending one costs no generation and no checksum. A pool
 * is larger than a producer's batch, so a compressor never meets the same value twice.
 */
final class ValuePools {
  private static final int POOL_BYTES = 2 * 1024 * 1024;
  private static final int FEWEST_VALUES = 8;
  private static final int MOST_VALUES = 1 << 16;

  /** What a compressor spends on saying "as before". */
  private static final int BYTES_OF_A_MATCH = 3;

  private static final byte[] FILLER =
      "\",\"status\":\"confirmed\",\"currency\":\"EUR\",\"channel\":\"web\",\"region\":\"north\",\"attempt\":1,\"reference\":\""
          .getBytes(UTF_8);

  private final long seed;
  private final double compressibility;
  private final Map<Integer, Payloads.Payload[]> pools = new HashMap<>();

  ValuePools(long seed, double compressibility) {
    this.seed = seed;
    this.compressibility = compressibility;
  }

  /** Values in a mix of sizes. The start, from 0 to 1, sets producers apart. */
  Payloads of(SizeMix mix, double start) {
    Payloads.Payload[][] values =
        mix.entries().stream()
            .map(entry -> pools.computeIfAbsent(entry.bytes(), this::fill))
            .toArray(Payloads.Payload[][]::new);
    Blend sizes =
        new Blend(mix.entries().stream().mapToDouble(SizeMix.Entry::share).toArray(), start);
    int[] cursors = Arrays.stream(values).mapToInt(pool -> (int) (start * pool.length)).toArray();
    return () -> {
      int size = sizes.next();
      cursors[size] = cursors[size] + 1 >= values[size].length ? 0 : cursors[size] + 1;
      return values[size][cursors[size]];
    };
  }

  /** Stretches of noise, which no codec shrinks, between stretches of text that repeats. */
  private Payloads.Payload[] fill(int bytes) {
    SplittableRandom random = new SplittableRandom(seed * 31 + bytes);
    int period = (int) Math.max(96, 12 * compressibility);
    int noise =
        compressibility <= 1
            ? period
            : (int) Math.round(period / compressibility) - BYTES_OF_A_MATCH;
    int count = Math.min(MOST_VALUES, Math.max(FEWEST_VALUES, POOL_BYTES / Math.max(1, bytes)));
    Payloads.Payload[] pool = new Payloads.Payload[count];
    int at = 0;
    for (int i = 0; i < count; i++) {
      byte[] value = new byte[bytes];
      random.nextBytes(value);
      for (int j = 0; j < bytes; j++) {
        if (at >= noise) {
          value[j] = FILLER[(at - noise) % FILLER.length];
        }
        at = at + 1 == period ? 0 : at + 1;
      }
      pool[i] = new Payloads.Payload(value, Stamp.crc(ByteBuffer.wrap(value)));
    }
    return pool;
  }
}
