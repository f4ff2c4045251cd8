package io.lagdrill.plan;

import com.google.errorprone.annotations.FormatMethod;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Collects the refusals and warnings of the preflight checks, without duplicates. */
final class PlanFindings {
  private final Set<String> refusals = new LinkedHashSet<>();
  private final Set<String> warnings = new LinkedHashSet<>();

  @FormatMethod
  void refuse(String format, Object... figures) {
    refusals.add(String.format(Locale.ROOT, format, figures));
  }

  @FormatMethod
  void warn(String format, Object... figures) {
    warnings.add(String.format(Locale.ROOT, format, figures));
  }

  List<String> refusals() {
    return List.copyOf(refusals);
  }

  List<String> warnings() {
    return List.copyOf(warnings);
  }
}
