package io.lagdrill.drill.file;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.core.unit.HumanFormat;
import io.lagdrill.core.unit.UnitParser;
import io.lagdrill.drill.file.YamlNode.Mapping;
import io.lagdrill.drill.file.YamlNode.Scalar;
import io.lagdrill.drill.file.YamlNode.Sequence;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.reader.UnicodeReader;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * Parses YAML into a {@link YamlNode}. Scalars stay as they were typed, so {@code off} and {@code
 * 010} are text.
 */
final class YamlReader {
  static final int MAX_BYTES = 1 << 20;
  static final int MAX_DEPTH = 32;
  static final int MAX_VALUES = 200_000;
  private static final int MAX_EXPANDED_CHARS = 16 * MAX_BYTES;

  // YAML ends a plain value at these inside {...} and [...], so they are masked within ${...}.
  private static final String MASKED = "{},[]";
  private static final char MASK = '\uF8F0';
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{\\w++(?::-[^{}\\n]*+)?}");

  /** Text copied from a web page has no-break spaces in its indentation and after its keys. */
  private static final Pattern PASTED_SPACE =
      Pattern.compile("(?m)^[ \\xa0-]*+(?:[\\w.-]++:[ \\xa0]++)?");

  private final Function<Mark, SourcePosition> positionOf;
  private final ValidationErrors errors;
  private int values;
  private long characters;

  private YamlReader(Function<Mark, SourcePosition> positionOf, ValidationErrors errors) {
    this.positionOf = positionOf;
    this.errors = errors;
  }

  static String text(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new UsageException(file + ": a drill file may hold 1MB at most");
      }
      StringWriter text = new StringWriter();
      new UnicodeReader(new ByteArrayInputStream(bytes)).transferTo(text);
      return text.toString();
    } catch (NoSuchFileException e) {
      throw new UsageException(
          file + ": no such file; `lagdrill init` writes one to start from", e);
    } catch (java.nio.charset.CharacterCodingException e) {
      throw new UsageException(file + ": this is not UTF-8 text; save it as UTF-8", e);
    } catch (java.nio.file.AccessDeniedException e) {
      throw new UsageException(file + ": no permission to read it", e);
    } catch (IOException e) {
      throw new UsageException(file + ": cannot be read: " + DrillException.rootCause(e), e);
    }
  }

  static Mapping drill(String yaml, String source, ValidationErrors errors) {
    SourcePosition start = new SourcePosition(source, 1, 1);
    YamlNode tree =
        new YamlReader(
                mark -> new SourcePosition(source, mark.getLine() + 1, mark.getColumn() + 1),
                errors)
            .read(yaml, start);
    if (tree instanceof Mapping fields) {
      return fields;
    }
    throw new UsageException(
        start
            + (tree.absent() ? ": the file is empty" : ": this is not a drill")
            + "; a drill has the keys name, workload, groups and phases");
  }

  /** Parses the value of an option. All its nodes get the option's position. */
  static YamlNode value(String yaml, SourcePosition position, ValidationErrors errors) {
    return new YamlReader(mark -> position, errors).read(yaml, position);
  }

  // The parser's exceptions quote the file, secrets and all, so none is kept as a cause.
  @SuppressWarnings("UnusedException")
  private YamlNode read(String yaml, SourcePosition start) {
    LoaderOptions options = new LoaderOptions();
    options.setNestingDepthLimit(MAX_DEPTH);
    options.setMaxAliasesForCollections(MAX_VALUES);
    String spaced =
        PASTED_SPACE.matcher(yaml).replaceAll(found -> found.group().replace('\u00a0', ' '));
    String masked =
        VARIABLE.matcher(spaced).replaceAll(found -> Matcher.quoteReplacement(mask(found.group())));
    try {
      Node root =
          new Composer(new ParserImpl(new StreamReader(masked), options), new Resolver(), options)
              .getSingleNode();
      return root == null ? new Scalar(null, start) : convert(root, 0);
    } catch (MarkedYAMLException e) {
      throw new UsageException(explain(e));
    } catch (ReaderException e) {
      throw new UsageException(
          "%s: it holds the control character U+%04X; save it as plain UTF-8 text"
              .formatted(start.source(), e.getCodePoint()));
    } catch (YAMLException e) {
      boolean deep = String.valueOf(e.getMessage()).contains("Nesting");
      throw new UsageException(
          start.source() + (deep ? ": nested deeper than " + MAX_DEPTH + " levels" : ": not YAML"));
    }
  }

  private String explain(MarkedYAMLException error) {
    String problem = String.valueOf(error.getProblem());
    Mark opened = error.getContextMark();
    Mark mark = error.getProblemMark();
    String advice;
    if (problem.contains("(TAB)")) {
      advice = "a tab; YAML takes only spaces here";
    } else if (problem.contains("undefined alias")) {
      advice = "no anchor has this name; a value that starts with * needs quotes";
    } else if (problem.contains("'`'")) {
      advice = "a backtick; leave out any ``` lines, and quote a value that starts with one";
    } else if (problem.contains("cannot start any token") || problem.contains("tag")) {
      advice = "a value that starts with this character needs quotes";
    } else if (problem.contains("escape")) {
      advice = "a backslash in double quotes starts an escape; use single quotes";
    } else if (problem.contains("another document")) {
      advice = "a second document; a file holds one drill";
    } else if (problem.contains("not allowed here")) {
      advice = "check the indentation, and put quotes around a value that holds \": \"";
    } else if (problem.contains("<block end>")) {
      advice = "this does not line up with the lines above, or follows a closing quote or bracket";
    } else if (problem.contains("could not find expected ':'") && opened != null) {
      mark = opened;
      advice = "a key needs a colon and a space after it";
    } else if (opened != null
        && (problem.contains("end of stream") || problem.contains("',' or"))) {
      advice =
          "the quote or bracket opened at %s is not closed, or a comma is missing"
              .formatted(positionOf.apply(opened));
    } else {
      advice = "this is not YAML; a value with special characters needs quotes";
    }
    return positionOf.apply(mark) + ": " + advice;
  }

  private YamlNode convert(Node node, int depth) {
    SourcePosition position = positionOf.apply(node.getStartMark());
    if (depth > MAX_DEPTH) {
      throw new UsageException(
          position
              + ": nested deeper than "
              + MAX_DEPTH
              + " levels, or an alias inside its own anchor");
    }
    characters += node instanceof ScalarNode scalar ? scalar.getValue().length() : 0;
    if (++values > MAX_VALUES || characters > MAX_EXPANDED_CHARS) {
      throw new UsageException(
          "%s: over %s values or 16MB once aliases are expanded"
              .formatted(position, HumanFormat.exact(MAX_VALUES)));
    }
    if (!node.getTag().startsWith(Tag.PREFIX)) {
      errors.add(position, "a value that starts with ! needs quotes");
    }
    if (node instanceof SequenceNode sequence) {
      List<YamlNode> items = new ArrayList<>();
      sequence.getValue().forEach(item -> items.add(convert(item, depth + 1)));
      return new Sequence(items, position);
    }
    if (node instanceof MappingNode mapping) {
      return fields(mapping, position, depth);
    }
    boolean isNull = node.getTag().equals(Tag.NULL);
    if (isNull && node.getAnchor() != null) {
      errors.add(position, "a value that starts with & needs quotes");
    }
    return new Scalar(isNull ? null : unmask(((ScalarNode) node).getValue()), position);
  }

  private Mapping fields(MappingNode mapping, SourcePosition position, int depth) {
    Mapping fields = new Mapping(position);
    Set<String> ownKeys = new HashSet<>();
    String last = "";
    int lastEnd = -1;
    for (NodeTuple tuple : mapping.getValue()) {
      Node keyNode = tuple.getKeyNode();
      SourcePosition at = positionOf.apply(keyNode.getStartMark());
      YamlNode value = convert(tuple.getValueNode(), depth + 1);
      if (!(keyNode instanceof ScalarNode scalar)) {
        errors.add(at, "a key must be plain text; a value that starts with { or [ needs quotes");
        continue;
      }
      String key = unmask(scalar.getValue());
      characters += key.length();
      if (value.absent()
          && keyNode.getStartMark().getIndex() == lastEnd + 1
          && fields.values().get(last) instanceof Scalar head
          && head.value() != null
          && key.matches("\\d[^:]*|[\\w.-]+:\\d+")) {
        // YAML has cut {until: 120,000,000} or {bootstrap: a:9092,b:9092} at its commas.
        fields.values().put(last, new Scalar(head.value() + "," + key, head.position()));
        lastEnd = keyNode.getEndMark().getIndex();
        continue;
      }
      if (keyNode.getTag().equals(Tag.MERGE)) {
        merge(value, fields, at);
      } else if (ownKeys.add(key)) {
        fields.put(key, at, value);
      } else {
        errors.add(
            at,
            "repeated key%s; the first is at %s"
                .formatted(value.absent() ? "" : " " + UnitParser.quote(key), fields.whereIs(key)));
      }
      last = key;
      lastEnd = tuple.getValueNode().getEndMark().getIndex();
    }
    return fields;
  }

  private void merge(YamlNode merged, Mapping into, SourcePosition at) {
    for (YamlNode source : merged instanceof Sequence list ? list.items() : List.of(merged)) {
      if (source instanceof Mapping fields) {
        fields
            .values()
            .forEach((key, value) -> {
              if (!into.values().containsKey(key)) {
                into.put(key, fields.whereIs(key), value);
              }
            });
      } else {
        errors.add(at, "<< takes a map, or a list of maps");
      }
    }
  }

  private static String mask(String variable) {
    String masked = variable;
    for (int i = 0; i < MASKED.length(); i++) {
      masked = masked.replace(MASKED.charAt(i), (char) (MASK + i));
    }
    return masked;
  }

  private static String unmask(String text) {
    String plain = text;
    for (int i = 0; i < MASKED.length(); i++) {
      plain = plain.replace((char) (MASK + i), MASKED.charAt(i));
    }
    return plain;
  }
}
