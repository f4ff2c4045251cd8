package io.lagdrill.drill.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lagdrill.drill.value.MessageState;
import java.util.SplittableRandom;

/**
 * Holds pregenerated text that needs no escaping in JSON, from which templates copy slices. It is
 * longer than a producer's batch, so a compressor never sees the same slice twice.
 */
final class TextPool {
  static final int BYTES = 2 * 1024 * 1024;
  private static final int VOCABULARY = 2000;
  private static final byte[] SYMBOLS =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".getBytes(UTF_8);

  /** This holds invented words separated by spaces. The short ones are more frequent. */
  final byte[] words = new byte[BYTES];

  /** This compresses by the same ratio as the workload's plain values. */
  final byte[] padding = new byte[BYTES];

  TextPool(long seed, double compressibility) {
    SplittableRandom random = new SplittableRandom(seed);
    byte[][] vocabulary = new byte[VOCABULARY][];
    for (int i = 0; i < VOCABULARY; i++) {
      vocabulary[i] = new byte[3 + (int) Math.log(i + 1)];
      for (int j = 0; j < vocabulary[i].length - 1; j++) {
        vocabulary[i][j] = (byte) ('a' + random.nextInt(26));
      }
      vocabulary[i][vocabulary[i].length - 1] = ' ';
    }
    for (int at = 0; at < BYTES; ) {
      byte[] word = vocabulary[(int) Math.pow(VOCABULARY, random.nextDouble()) - 1];
      System.arraycopy(word, 0, words, at, Math.min(word.length, BYTES - at));
      at += word.length;
    }
    CompressibleBytes layout = CompressibleBytes.of(compressibility);
    for (int at = 0; at < BYTES; at++) {
      padding[at] =
          layout.isNoise(at)
              ? SYMBOLS[random.nextInt(SYMBOLS.length)]
              : words[at % layout.period()];
    }
  }

  /** Inserts so many bytes of padding at a position of a message, if that is more than none. */
  void pad(MessageState message, int at, int bytes) {
    for (int done = 0; done < bytes; ) {
      int chunk = Math.min(bytes - done, BYTES - message.paddingCursor);
      message.out.insert(at + done, padding, message.paddingCursor, chunk);
      message.paddingCursor = (message.paddingCursor + chunk) % BYTES;
      done += chunk;
    }
  }
}
