package io.lagdrill.clients;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** Takes secrets out of text that a library or a server wrote. */
public final class Redaction {
  private Redaction() {}

  /** The longest secret goes first, since it may hold a shorter one. */
  public static String of(String text, Collection<String> secrets) {
    List<String> longestFirst = new ArrayList<>(secrets);
    longestFirst.removeIf(String::isEmpty);
    longestFirst.sort(Comparator.comparingInt(String::length).reversed());
    String clean = text;
    for (String secret : longestFirst) {
      clean = clean.replace(secret, "(secret)");
    }
    return clean;
  }
}
