package io.lagdrill.workflow.sample;

import io.lagdrill.drill.message.Message;
import io.lagdrill.infra.kafka.CompressedBatchSize;
import java.util.ArrayList;
import java.util.List;

/** Measures how well values compress. */
final class Compressibility {
  private static final int BATCH_BYTES = 64 * 1024;

  private Compressibility() {}

  /**
   * Returns the lz4 compression ratio of the values in batches. The size of the same batches with
   * empty values is subtracted, so that record overhead does not count.
   */
  static double of(List<byte[]> values) {
    double uncompressed = 0;
    double compressed = 0;
    List<Message> batch = new ArrayList<>();
    double batchBytes = 0;
    for (int i = 0; i < values.size(); i++) {
      batch.add(Message.of(null, values.get(i)));
      batchBytes += values.get(i).length;
      if (batchBytes >= BATCH_BYTES || i == values.size() - 1) {
        compressed +=
            CompressedBatchSize.ofBatch(batch, "lz4")
                - CompressedBatchSize.ofBatch(
                    batch.stream()
                        .map(message -> new Message(null, new byte[0], message.crc(), List.of()))
                        .toList(),
                    "lz4");
        uncompressed += batchBytes;
        batchBytes = 0;
        batch.clear();
      }
    }
    return Math.clamp(uncompressed / Math.max(1, compressed), 1, 100);
  }
}
