package io.lagdrill.drill.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lagdrill.drill.SizeMix;
import io.lagdrill.drill.Workload;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * Holds pregenerated values of each size, so that sending one costs no generation and no checksum.
 * A pool is larger than a producer's batch, so a compressor never sees the same value twice.
 */
final class ValuePools {
  private static final int POOL_BYTES = 2 * 1024 * 1024;
  private static final int ALL_POOLS_BYTES = 64 * 1024 * 1024;
  private static final int MIN_VALUES = 2;
  private static final int MAX_VALUES = 1 << 16;

  private static final byte[] FILLER =
      "\",\"status\":\"confirmed\",\"currency\":\"EUR\",\"channel\":\"web\",\"region\":\"north\",\"attempt\":1,\"reference\":\""
          .getBytes(UTF_8);

  private final long seed;
  private final CompressibleBytes layout;
  private final int poolBytes;
  private final Map<Integer, Message[]> pools = new HashMap<>();

  ValuePools(Workload workload) {
    seed = workload.seed();
    layout = CompressibleBytes.of(workload.compressibility());
    long sizes =
        workload.topicNames().stream()
            .flatMap(topic -> workload.sizesOf(topic).entries().stream())
            .mapToInt(SizeMix.Entry::bytes)
            .distinct()
            .count();
    poolBytes = (int) Math.min(POOL_BYTES, ALL_POOLS_BYTES / Math.max(1, sizes));
  }

  /** Returns a generator for a mix of sizes. Each producer has its own start, from 0 to 1. */
  MessageGenerator of(SizeMix mix, double start) {
    Message[][] values =
        mix.entries().stream()
            .map(entry -> pools.computeIfAbsent(entry.bytes(), this::fill))
            .toArray(Message[][]::new);
    WeightedPicker sizes =
        new WeightedPicker(
            mix.entries().stream().mapToDouble(SizeMix.Entry::share).toArray(), start);
    int[] cursors = Arrays.stream(values).mapToInt(pool -> (int) (start * pool.length)).toArray();
    return dueMillis -> {
      int size = sizes.next();
      cursors[size] = cursors[size] + 1 >= values[size].length ? 0 : cursors[size] + 1;
      return values[size][cursors[size]];
    };
  }

  /** Generates a pool of values in the layout of {@link CompressibleBytes}. */
  private Message[] fill(int bytes) {
    SplittableRandom random = new SplittableRandom(seed * 31 + bytes);
    int period = layout.period();
    int noise = layout.noise();
    int count = Math.min(MAX_VALUES, Math.max(MIN_VALUES, poolBytes / bytes));
    Message[] pool = new Message[count];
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
      pool[i] = Message.of(null, value);
    }
    return pool;
  }
}
