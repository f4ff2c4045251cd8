package io.lagdrill.core.unit;

/**
 * The unit in which a source reports one of the team's own signals.
 *
 * @param text the unit as it was typed
 * @param factor what a reading is multiplied by to give the dimension's base unit
 */
public record SignalUnit(String text, Dimension dimension, double factor) {

  /**
   * Reads a unit such as {@code ms}, {@code percent}, {@code ratio}, {@code KB} or {@code MB/s}.
   */
  public static SignalUnit parse(String text) {
    String plain = UnitParser.plain(text).replaceFirst("^per ", "/");
    if (plain.equals("ratio") || plain.equals("count")) {
      return new SignalUnit(text, plain.equals("ratio") ? Dimension.SHARE : Dimension.NUMBER, 1);
    }
    String one = plain.startsWith("1/") ? plain : "1 " + plain;
    Dimension dimension = Dimension.ofTyped(one);
    try {
      double factor =
          switch (dimension) {
            case SECONDS -> Seconds.of(Seconds.parse(one));
            case BYTES -> (double) Bytes.parse(one).value();
            case SHARE -> Share.parse(one).value();
            case RATE, BYTE_RATE -> Rate.parse(one).value();
            case COUNT, NUMBER -> throw new IllegalArgumentException("it has no dimension");
          };
      return new SignalUnit(text, dimension, factor);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          UnitParser.quote(text)
              + " is not a unit; write one such as ms, s, percent, ratio, MB, /s, MB/s or count",
          e);
    }
  }
}
