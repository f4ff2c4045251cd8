package io.lagdrill.drill.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.drill.value.ByteSink;
import io.lagdrill.drill.value.DecodedMessage;
import io.lagdrill.drill.value.FieldPaths;
import io.lagdrill.drill.value.FormatException;
import io.lagdrill.drill.value.JsonFormat;
import io.lagdrill.drill.value.TimeStyle;
import io.lagdrill.drill.value.Value;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes a topic's {@code samples}: a file with a message on each line, or a folder with
 * one in each file. A line that starts with {@code base64:} holds bytes of any kind. Before its
 * value, a line may have {@code record:} and a JSON object with the message's time and headers.
 */
public final class SampleFile {
  public static final int MAX_BYTES = 64 * 1024 * 1024;

  private static final String BASE64_PREFIX = "base64:";
  private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";

  private static final String RECORD_PREFIX = "record:";

  /** This ends the object, since JSON cannot hold a tab unescaped. */
  private static final char RECORD_END = '\t';

  /**
   * One message.
   *
   * @param place its file and line, for an error message
   * @param sentMicros the time that its moving fields are relative to, if it gives one
   */
  @SuppressWarnings("ArrayRecordComponent") // Samples are never compared.
  public record Sample(
      String place, byte[] value, Value.Members headers, @Nullable Long sentMicros) {}

  private SampleFile() {}

  /** Reads the messages, and refuses a file or folder that has none. */
  public static List<Sample> read(Path samples) {
    try {
      List<Sample> messages = Files.isDirectory(samples) ? folder(samples) : lines(samples);
      messages.removeIf(message -> message.value.length == 0);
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

  /** Encodes a message as one line, with its time and headers if it has any. */
  public static byte[] line(byte[] message, Value.Members headers, @Nullable Long sentMicros) {
    List<Value.Member> record = new ArrayList<>();
    if (sentMicros != null) {
      record.add(new Value.Member("time", TimeStyle.Iso.UTC_MILLIS.valueOf(sentMicros)));
    }
    if (!headers.members().isEmpty()) {
      record.add(
          new Value.Member(
              "headers",
              FieldPaths.map(
                  headers,
                  "",
                  (_, leaf) ->
                      leaf instanceof Value.Binary
                          ? new Value.Text(BASE64_PREFIX + leaf.asText())
                          : leaf instanceof Value.Text(String text)
                                  && text.startsWith(BASE64_PREFIX)
                              ? new Value.Text(
                                  BASE64_PREFIX
                                      + Base64.getEncoder().encodeToString(text.getBytes(UTF_8)))
                              : leaf)));
    }
    ByteSink line = new ByteSink();
    if (!record.isEmpty()) {
      line.put(RECORD_PREFIX.getBytes(UTF_8));
      line.put(JsonFormat.INSTANCE.encode(new Value.Members(record, true)));
      line.put(RECORD_END);
    }
    line.put(line(message));
    return line.takeFrom(0);
  }

  private static List<Sample> folder(Path folder) throws IOException {
    List<Sample> messages = new ArrayList<>();
    int remainingBytes = MAX_BYTES;
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
        if (!file.getFileName().toString().startsWith(".")) {
          messages.add(
              new Sample(
                  file.toString(),
                  bytes(file, remainingBytes, folder),
                  DecodedMessage.NO_HEADERS,
                  null));
          remainingBytes -= messages.getLast().value.length;
        }
      }
    }
    return messages;
  }

  /** ISO 8859-1 maps each byte to one character and back, so a message keeps its bytes. */
  private static List<Sample> lines(Path file) throws IOException {
    String text = new String(bytes(file, MAX_BYTES, file), ISO_8859_1);
    if (text.startsWith("\u00ff\u00fe") || text.startsWith("\u00fe\u00ff")) {
      throw new UsageException(file + " is UTF-16; save it as UTF-8");
    }
    List<Sample> messages = new ArrayList<>();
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
        messages.add(sample(where, line));
      } catch (IllegalArgumentException e) {
        throw new UsageException(where + ": what follows base64: is not Base64", e);
      }
    }
    return messages;
  }

  private static Sample sample(String where, String line) {
    if (!line.startsWith(RECORD_PREFIX + "{")) {
      return new Sample(where, value(line), DecodedMessage.NO_HEADERS, null);
    }
    int end = line.indexOf(RECORD_END);
    try {
      Value record =
          JsonFormat.INSTANCE.decode(
              line.substring(RECORD_PREFIX.length(), end < 0 ? line.length() : end)
                  .getBytes(ISO_8859_1));
      Value time = record.at(List.of("time"));
      Value headers =
          Objects.requireNonNullElse(record.at(List.of("headers")), DecodedMessage.NO_HEADERS);
      if (end > 0
          && headers instanceof Value.Members object
          && object.members().stream()
              .allMatch(header ->
                  header.value() instanceof Value.Text || header.value() == Value.Word.NULL)) {
        return new Sample(
            where,
            value(line.substring(end + 1)),
            (Value.Members)
                FieldPaths.map(
                    object,
                    "",
                    (_, leaf) ->
                        leaf instanceof Value.Text(String text) && text.startsWith(BASE64_PREFIX)
                            ? new Value.Binary(value(text))
                            : leaf),
            time == null
                ? null
                : TimeStyle.parse(time).orElseThrow(() -> new FormatException("no time")).micros());
      }
    } catch (FormatException malformed) {
      // The line below says what is expected.
    }
    throw new UsageException(
        where
            + ": write record:{\"time\": \"2027-03-06T22:00:00Z\", \"headers\": {\"NAME\":"
            + " \"TEXT\"}}, a tab, and the value");
  }

  private static byte[] value(String text) {
    return text.startsWith(BASE64_PREFIX)
        ? Base64.getDecoder().decode(text.substring(BASE64_PREFIX.length()).strip())
        : (text.isBlank() ? "" : text).getBytes(ISO_8859_1);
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
