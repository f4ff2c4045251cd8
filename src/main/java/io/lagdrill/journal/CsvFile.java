package io.lagdrill.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Reads and appends to the CSV files of a run directory. The first row of each is its heading. */
final class CsvFile {
  private static final CSVFormat FORMAT =
      CSVFormat.DEFAULT.builder().setRecordSeparator('\n').get();

  private CsvFile() {}

  static void appendRow(Path file, List<String> cells) {
    AppendOnlyFile.append(file, line(cells), false);
  }

  /** Appends rows in one write, after the heading if the file is new. */
  static void appendRows(Path file, List<String> heading, List<List<String>> rows) {
    StringBuilder text = new StringBuilder(Files.exists(file) ? "" : line(heading));
    rows.forEach(cells -> text.append(line(cells)));
    AppendOnlyFile.append(file, text.toString(), false);
  }

  private static String line(List<String> cells) {
    return FORMAT.format(cells.toArray()) + "\n";
  }

  /** Reads only the first row. The result is empty if the file has no complete row. */
  static List<String> readHeading(Path file) {
    List<String> heading = new ArrayList<>();
    try {
      parse(file, firstRow(file), row -> row.forEach(heading::add));
    } catch (IOException e) {
      throw DamagedFileErrors.in(file, e);
    }
    return heading;
  }

  /** Returns the text up to the first line break that is not inside a quoted cell. */
  private static String firstRow(Path file) throws IOException {
    if (!Files.exists(file)) {
      return "";
    }
    try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
      ByteArrayOutputStream row = new ByteArrayOutputStream();
      boolean quoted = false;
      for (int next = in.read(); next >= 0; next = in.read()) {
        if (next == '\n' && !quoted) {
          return row.toString(UTF_8);
        }
        quoted ^= next == '"';
        row.write(next);
      }
      return "";
    }
  }

  /** Parses every complete row but the heading, which a kill may have cut off. */
  static <T> List<T> readRows(Path file, List<String> heading, Function<CSVRecord, T> parser) {
    List<T> rows = new ArrayList<>();
    forEachRow(
        file,
        cells -> {
          if (!cells.get(0).equals(heading.getFirst())) {
            rows.add(parser.apply(cells));
          }
        });
    return rows;
  }

  /** Passes each complete row to a reader, starting with the heading. An error names its line. */
  static void forEachRow(Path file, Consumer<CSVRecord> reader) {
    try {
      parse(file, AppendOnlyFile.read(file), reader);
    } catch (IOException e) {
      throw DamagedFileErrors.in(file, e);
    }
  }

  private static void parse(Path file, String text, Consumer<CSVRecord> reader) throws IOException {
    long line = 1;
    try (CSVParser parser = CSVParser.parse(text, FORMAT)) {
      for (CSVRecord row : parser) {
        line = parser.getCurrentLineNumber();
        reader.accept(row);
        line++;
      }
    } catch (UncheckedIOException | NumberFormatException | IndexOutOfBoundsException e) {
      throw DamagedFileErrors.in(file, line, e);
    }
  }
}
