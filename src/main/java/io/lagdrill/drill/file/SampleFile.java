package io.lagdrill.drill.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;

/**
 * Reads and writes a topic's {@code samples}: a file with a message on each line, or a folder with
 * one in each file. A line that starts with {@code base64:} holds bytes of any kind.
 */
public final class SampleFile {
  public static final int MAX_BYTES = 64 * 1024 * 1024;

  private static final String BASE64_PREFIX = "base64:";
  private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";

  private SampleFile() {}

  /** Reads the messages, and refuses a file or folder that has none. */
  public static List<byte[]> read(Path samples) {
    try {
      List<byte[]> messages = Files.isDirectory(samples) ? folder(samples) : lines(samples);
      messages.removeIf(message -> message.length == 0);
      if (messages.isEmpty()) {
        throw new UsageException(samples + " holds no message");
      }
      return messages;
    } catch (IOException e) {
      throw new UsageException(
          samples + (Files.exists(samples) ? " cannot be read" : " does not exist"), e);
    }
  }

  /** Encodes a message as one line, without the line break. */
  public static byte[] line(byte[] message) {
    String text = new String(message, ISO_8859_1);
    boolean plain = text.matches("[{\\[][^\\x00-\\x1f]++");
    return plain
        ? message
        : (BASE64_PREFIX + Base64.getEncoder().encodeToString(message)).getBytes(UTF_8);
  }

  private static List<byte[]> folder(Path folder) throws IOException {
    List<byte[]> messages = new ArrayList<>();
    int remainingBytes = MAX_BYTES;
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
        if (!file.getFileName().toString().startsWith(".")) {
          messages.add(bytes(file, remainingBytes, folder));
          remainingBytes -= messages.getLast().length;
        }
      }
    }
    return messages;
  }

  /** ISO 8859-1 maps each byte to one character and back, so a message keeps its bytes. */
  private static List<byte[]> lines(Path file) throws IOException {
    String text = new String(bytes(file, MAX_BYTES, file), ISO_8859_1);
    if (text.startsWith("\u00ff\u00fe") || text.startsWith("\u00fe\u00ff")) {
      throw new UsageException(file + " is UTF-16; save it as UTF-8");
    }
    List<byte[]> messages = new ArrayList<>();
    for (String line :
        text.substring(text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length() : 0)
            .lines()
            .toList()) {
      String where = file + ":" + (messages.size() + 1);
      if (line.strip().matches("[{\\[]")) {
        throw new UsageException(
            where
                + ": JSON over several lines; give each message one line, or a file of its own in a"
                + " folder");
      }
      try {
        messages.add(
            line.startsWith(BASE64_PREFIX)
                ? Base64.getDecoder().decode(line.substring(BASE64_PREFIX.length()).strip())
                : (line.isBlank() ? "" : line).getBytes(ISO_8859_1));
      } catch (IllegalArgumentException e) {
        throw new UsageException(where + ": what follows base64: is not Base64", e);
      }
    }
    return messages;
  }

  private static byte[] bytes(Path file, int maxBytes, Path samples) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(maxBytes + 1);
      if (bytes.length > maxBytes) {
        throw new UsageException(samples + " is over the limit of " + HumanFormat.bytes(MAX_BYTES));
      }
      return bytes;
    }
  }
}
