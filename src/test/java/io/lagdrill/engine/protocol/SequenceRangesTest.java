package io.lagdrill.engine.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SequenceRangesTest {
  @Test
  void behavesAsASetOfBits() {
    for (long seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      BitSet bits = new BitSet();
      BitSet otherBits = new BitSet();
      SequenceRanges ranges = fill(random, bits);
      SequenceRanges other = fill(random, otherBits);
      BitSet both = (BitSet) bits.clone();
      both.or(otherBits);
      BitSet only = (BitSet) bits.clone();
      only.andNot(otherBits);

      assertThat(ranges.union(other).bounds()).as("seed %d", seed).isEqualTo(bounds(both));
      assertThat(ranges.missingFrom(other)).as("seed %d", seed).isEqualTo(only.cardinality());
      assertThat(ranges.bounds()).as("seed %d", seed).isEqualTo(bounds(bits));
      assertThat(ranges.size()).isEqualTo(bits.cardinality());
      assertThat(ranges.end()).isEqualTo(bits.length());
    }
  }

  private static SequenceRanges fill(Random random, BitSet bits) {
    SequenceRanges ranges = new SequenceRanges();
    for (int left = random.nextInt(30); left > 0; left--) {
      int from = random.nextInt(200);
      int to = from + random.nextInt(15);
      assertThat(ranges.add(from, to)).isEqualTo(bits.get(from, to).cardinality());
      bits.set(from, to);
    }
    return ranges;
  }

  /** Returns the bounds of the fewest ranges that cover the bits. */
  private static long[] bounds(BitSet bits) {
    return IntStream.rangeClosed(0, bits.length())
        .filter(bit -> bits.get(bit) != (bit > 0 && bits.get(bit - 1)))
        .asLongStream()
        .toArray();
  }
}
