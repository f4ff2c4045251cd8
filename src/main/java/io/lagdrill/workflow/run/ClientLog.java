package io.lagdrill.workflow.run;

import io.lagdrill.core.unit.Bytes;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.UnaryOperator;
import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/**
 * Sends the libraries' warnings to a file, without secrets, until it is closed or the file is full.
 */
public final class ClientLog extends Handler implements AutoCloseable {
  private static final long MAX_BYTES = 20 * Bytes.MB;

  private final Path file;
  private final UnaryOperator<String> redact;
  private final Formatter messages = new SimpleFormatter();
  private long written;

  public ClientLog(Path file, UnaryOperator<String> redact) {
    this.file = file;
    this.redact = redact;
    // Kafka's clients list their settings at INFO.
    Logger.getLogger("").setLevel(Level.WARNING);
    Logger.getLogger("").addHandler(this);
  }

  @Override
  public synchronized void publish(LogRecord record) {
    if (written > MAX_BYTES) {
      return;
    }
    StringWriter text = new StringWriter();
    text.append(
        "%s %s %s: %s\n"
            .formatted(
                record.getInstant(),
                record.getLevel(),
                record.getLoggerName(),
                messages.formatMessage(record)));
    if (record.getThrown() != null) {
      record.getThrown().printStackTrace(new PrintWriter(text));
    }
    written += text.getBuffer().length();
    try {
      Files.writeString(
          file,
          redact.apply(text.toString()),
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    } catch (IOException full) {
      written = Long.MAX_VALUE;
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    Logger.getLogger("").removeHandler(this);
  }
}
