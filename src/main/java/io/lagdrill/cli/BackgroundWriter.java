package io.lagdrill.cli;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;

/**
 * A writer that never waits for its reader. It drops what does not fit in its queue, and says so.
 */
final class BackgroundWriter extends Writer {
  private static final int MAX_CHARACTERS = 1 << 20;
  private static final String DROPPED =
      "\n(some output was dropped here, because nothing was reading it)\n";

  private final PrintWriter target;
  private final Runnable beforeWriting;
  private final StringBuilder queued = new StringBuilder();
  private boolean writing;
  private boolean closed;

  BackgroundWriter(PrintWriter target, Runnable beforeWriting) {

    this.target = target;
    this.beforeWriting = beforeWriting;
    Thread thread = new Thread(this::writeQueued, "output");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public synchronized void write(char[] text, int offset, int length) {
    if (queued.length() < MAX_CHARACTERS) {
      queued.append(text, offset, length);
      if (queued.length() >= MAX_CHARACTERS) {
        queued.append(DROPPED);
      }
      notifyAll();
    }
  }

  @Override
  public void flush() {}

  private void writeQueued() {
    try {
      for (String text = take(); !text.isEmpty(); text = take()) {
        beforeWriting.run();
        target.print(text);
        target.flush();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns the queued text. That is empty once the writer is closed and all has been written. */
  private synchronized String take() throws InterruptedException {
    writing = false;
    notifyAll();
    while (queued.isEmpty() && !closed) {
      wait();
    }
    String text = queued.toString();
    queued.setLength(0);
    writing = !text.isEmpty();
    return text;
  }

  /** Waits until all has been written, or until the timeout. */
  synchronized void awaitWritten(Duration timeout) {
    long deadline = System.nanoTime() + timeout.toNanos();
    try {
      while ((writing || !queued.isEmpty()) && deadline - System.nanoTime() > 0) {
        NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    notifyAll();
  }
}
