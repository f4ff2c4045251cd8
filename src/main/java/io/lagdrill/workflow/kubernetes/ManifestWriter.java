package io.lagdrill.workflow.kubernetes;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.representer.Representer;

/** Writes Kubernetes objects as YAML documents in which every string reads back as a string. */
final class ManifestWriter {
  private ManifestWriter() {}

  static String write(List<Map<String, Object>> objects) {
    DumperOptions options = new DumperOptions();
    options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
    options.setIndicatorIndent(2);
    options.setIndentWithIndicator(true);
    options.setSplitLines(false);
    options.setDereferenceAliases(true);
    options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
    return new Yaml(new QuotingRepresenter(options), options).dumpAll(objects.iterator());
  }

  /**
   * SnakeYAML quotes the strings that it would misread itself, such as {@code on} and {@code 010}.
   * The parser of Kubernetes also misreads others, such as {@code y} and {@code 0o17}, so this
   * quotes single letters and all that could start a number.
   */
  private static final class QuotingRepresenter extends Representer {
    private static final Pattern AMBIGUOUS = Pattern.compile("[A-Za-z]|[-+.]?\\d.*");

    QuotingRepresenter(DumperOptions options) {
      super(options);
    }

    @Override
    protected Node representScalar(Tag tag, String value, DumperOptions.ScalarStyle style) {
      boolean quote = tag.equals(Tag.STR) && AMBIGUOUS.matcher(value).matches();
      return super.representScalar(
          tag, value, quote ? DumperOptions.ScalarStyle.DOUBLE_QUOTED : style);
    }
  }
}
