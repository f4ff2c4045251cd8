package io.lagdrill.drill.value;

import java.util.SplittableRandom;

/**
 * What one producer knows of the message that it is writing. Writers keep no state of their own, so
 * all producers of a process share them.
 */
public final class MessageState {
  public final ByteSink out = new ByteSink();
  public final SplittableRandom random;

  /** This is the scheduled send time in epoch milliseconds. */
  public long dueMillis;

  /** This is the value of <code>{{sequence}}</code>. */
  public long sequence;

  /** These are the numbers from which the message's id and its key are spelled. */
  public long idNumber;

  public long keyNumber;

  /** This is the size from the topic's mix that padding fills the value up to. */
  public int targetBytes;

  /** This is where padding goes on in the pool of text. */
  public int paddingCursor;

  /** This is where a JSON template's padding belongs, once the rest has been written. */
  public int paddingAt;

  public MessageState(SplittableRandom random) {
    this.random = random;
  }

  /** Runs a writer, and returns what it wrote. */
  public byte[] bytesOf(ValueWriter writer) {
    int start = out.length();
    writer.write(this);
    return out.takeFrom(start);
  }
}
