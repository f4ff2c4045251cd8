package io.lagdrill.journal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/** CSV as the run directory has it, in which a user's name never runs as a spreadsheet formula. */
final class CsvCells {
  private static final CSVFormat FORMAT =
      CSVFormat.DEFAULT.builder().setRecordSeparator('\n').get();
  private static final String RISKY = "=+-@\t\r'";

  private CsvCells() {}

  static String row(List<String> cells) {
    return FORMAT.format(cells.toArray()) + "\n";
  }

  /**
   * Passes on each whole row of a file, its heading first. A row that fails is named by its line.
   */
  static void read(Path file, Consumer<CSVRecord> reader) {
    long line = 1;
    try (CSVParser parser = CSVParser.parse(AppendOnlyFile.read(file), FORMAT)) {
      for (CSVRecord row : parser) {
        line = parser.getCurrentLineNumber();
        reader.accept(row);
        line++;
      }
    } catch (IOException e) {
      throw DamagedFileErrors.in(file, e);
    } catch (UncheckedIOException | NumberFormatException | IndexOutOfBoundsException e) {
      throw DamagedFileErrors.in(file, line, e);
    }
  }

  static String text(String name) {
    return !name.isEmpty() && RISKY.indexOf(name.charAt(0)) >= 0 ? "'" + name : name;
  }

  static String name(String cell) {
    return cell.startsWith("'") ? cell.substring(1) : cell;
  }

  /** Whole numbers in full, others to six places at most, and nothing for an unknown. */
  static String number(@Nullable Double value) {
    return value == null || !Double.isFinite(value)
        ? ""
        : BigDecimal.valueOf(value)
            .setScale(Math.abs(value) >= 1000 ? 3 : 6, RoundingMode.HALF_UP)
            .stripTrailingZeros()
            .toPlainString();
  }
}
