package io.lagdrill.runtime.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.core.Json;
import io.lagdrill.engine.protocol.SequenceRanges;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class FoundSequencesTest {
  /** A row of one stream. */
  private record Stored(long sequence, long ordinal) {}

  @Test
  void countsGapsAndDoublesInAnyOrderOfRowsAndSplitOfTheScan() {
    for (long seed = 0; seed < 500; seed++) {
      Random random = new Random(seed);
      List<Stored> rows = new ArrayList<>();
      for (long sequence = 0; sequence < 60; sequence++) {
        int copies = random.nextInt(6) == 0 ? random.nextInt(4) : 1;
        rows.addAll(Collections.nCopies(copies, new Stored(sequence, sequence)));
      }
      SequenceRanges distinct = new SequenceRanges();
      rows.forEach(row -> distinct.add(row.sequence, row.sequence + 1));

      FoundSequences runs = scan(rows, random);

      assertThat(Json.write(runs.sequences())).as("seed %d", seed).isEqualTo(Json.write(distinct));
      assertThat(runs.duplicated()).as("seed %d", seed).isEqualTo(rows.size() - distinct.size());
      assertThat(runs.reordered()).as("seed %d", seed).isZero();
    }
  }

  @Test
  void countsEachRowThatWasWrittenBeforeItsPredecessor() {
    for (long seed = 0; seed < 500; seed++) {
      Random random = new Random(seed);
      List<Long> ordinals = new ArrayList<>(LongStream.range(0, 60).boxed().toList());
      for (int swaps = random.nextInt(4); swaps > 0; swaps--) {
        Collections.swap(ordinals, random.nextInt(60), random.nextInt(60));
      }
      List<Stored> rows =
          IntStream.range(0, 60)
              .filter(kept -> random.nextInt(10) > 0)
              .mapToObj(sequence -> new Stored(sequence, ordinals.get(sequence)))
              .toList();
      long descents =
          IntStream.range(1, rows.size())
              .filter(row -> rows.get(row).ordinal < rows.get(row - 1).ordinal)
              .count();

      assertThat(scan(rows, random).reordered()).as("seed %d", seed).isEqualTo(descents);
    }
  }

  /** Scans the rows mostly in order or wholly shuffled, in up to three parts. */
  private static FoundSequences scan(List<Stored> rows, Random random) {
    List<Stored> met = new ArrayList<>(rows);
    if (random.nextBoolean()) {
      Collections.shuffle(met, random);
    } else {
      Collections.rotate(met, random.nextInt(met.size()));
    }
    int parts = 1 + random.nextInt(3);
    FoundSequences all = new FoundSequences();
    for (int part = 0; part < parts; part++) {
      FoundSequences one = new FoundSequences();
      met.subList(met.size() * part / parts, met.size() * (part + 1) / parts)
          .forEach(row -> one.add(row.sequence, row.ordinal));
      all.addAll(one);
    }
    return all;
  }
}
