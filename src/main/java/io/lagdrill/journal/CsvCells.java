package io.lagdrill.journal;

import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** Formats the cells of the run directory's CSV files. */
final class CsvCells {
  private static final String ESCAPED_PREFIXES = "=+-@\t\r'";

  private CsvCells() {}

  /** Prefixes an apostrophe where a spreadsheet would otherwise run a user's name as a formula. */
  static String escape(String name) {
    return !name.isEmpty() && ESCAPED_PREFIXES.indexOf(name.charAt(0)) >= 0 ? "'" + name : name;
  }

  static String unescape(String cell) {
    return cell.startsWith("'") ? cell.substring(1) : cell;
  }

  /** Formats a time on the drill's clock to the millisecond. */
  static String seconds(double seconds) {
    return number(Math.round(seconds * 1000) / 1000.0);
  }

  /** Formats a number with up to six decimals. An unknown or infinite one gives an empty cell. */
  static String number(@Nullable Double value) {
    return value == null || !Double.isFinite(value)
        ? ""
        : BigDecimal.valueOf(value)
            .setScale(Math.abs(value) >= 1000 ? 3 : 6, RoundingMode.HALF_UP)
            .stripTrailingZeros()
            .toPlainString();
  }
}
