package io.lagdrill.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lagdrill.core.error.DrillException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Files that grow by whole lines, and that a kill or a full disk may leave with half of one. */
final class AppendOnlyFile {
  private AppendOnlyFile() {}

  /** Appends text that ends in a line break, in place of any half line. */
  static void append(Path file, String text, boolean durable) {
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
      if (durable) {
        channel.force(false);
      }
    } catch (IOException e) {
      throw new DrillException("cannot write " + file, e);
    }
  }

  /** The whole lines of a file; nothing if there is no such file. */
  static String read(Path file) throws IOException {
    String text = Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
    return text.substring(0, text.lastIndexOf('\n') + 1);
  }
}
