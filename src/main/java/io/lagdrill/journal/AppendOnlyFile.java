package io.lagdrill.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lagdrill.core.error.DrillException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Reads and appends to files of lines. A kill or a full disk may leave an incomplete last line,
 * which readers ignore and the next append overwrites.
 */
final class AppendOnlyFile {
  private AppendOnlyFile() {}

  /** Appends text that ends in a line break. With {@code sync}, it also waits for the disk. */
  static void append(Path file, String text, boolean sync) {
    try (FileChannel channel =
        FileChannel.open(
            file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      long end = channel.size();
      ByteBuffer last = ByteBuffer.allocate(1);
      while (end > 0 && channel.read(last.clear(), end - 1) == 1 && last.get(0) != '\n') {
        end--;
      }
      channel.truncate(end).position(end);
      ByteBuffer bytes = ByteBuffer.wrap(text.getBytes(UTF_8));
      while (bytes.hasRemaining()) {
        channel.write(bytes);
      }
      if (sync) {
        channel.force(false);
      }
    } catch (IOException e) {
      throw new DrillException("cannot write " + file, e);
    }
  }

  /** Returns the complete lines of a file, or an empty string if the file does not exist. */
  static String read(Path file) throws IOException {
    String text = Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
    return text.substring(0, text.lastIndexOf('\n') + 1);
  }
}
