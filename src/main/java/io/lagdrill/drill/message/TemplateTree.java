package io.lagdrill.drill.message;

import io.lagdrill.drill.IdFormat;
import io.lagdrill.drill.Template;
import io.lagdrill.drill.value.FieldPaths;
import io.lagdrill.drill.value.FormatException;
import io.lagdrill.drill.value.JsonFormat;
import io.lagdrill.drill.value.Scalars;
import io.lagdrill.drill.value.Value;
import io.lagdrill.drill.value.ValueWriter;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** A template parsed as JSON, with a marker in the place of each of its generated parts. */
final class TemplateTree {
  /** Unicode keeps these two characters for a program's internal use. */
  private static final Pattern MARKER = Pattern.compile("\uFDD0(\\d++)\uFDD1");

  private final Template template;
  private final BitSet inString = new BitSet();
  private final Value marked;

  /** The part that gives the id, and the text around it. */
  record IdPlace(int part, String prefix, String suffix) {}

  TemplateTree(Template template) {
    this.template = template;
    StringBuilder json = new StringBuilder();
    boolean open = false;
    for (int i = 0; i < template.parts().size(); i++) {
      if (template.parts().get(i) instanceof Template.Literal literal) {
        json.append(literal.json());
        open ^= StringUtils.countMatches(literal.json().replaceAll("\\\\.", ""), '"') % 2 == 1;
      } else {
        inString.set(i, open);
        String quote = open ? "" : "\"";
        json.append(quote).append('\uFDD0').append(i).append('\uFDD1').append(quote);
      }
    }
    marked = JsonFormat.parse(json.toString());
  }

  /** Returns the tree with its markers. It has the shape of every message. */
  Value shape() {
    return marked;
  }

  boolean isInString(int part) {
    return inString.get(part);
  }

  /**
   * Finds the one <code>{{uuid}}</code> or <code>{{sequence}}</code> of the field that is to be the
   * id.
   */
  IdPlace idAt(String path) {
    String text =
        Objects.requireNonNullElse(
            FieldLeaves.of(List.of(marked)).single("id", path).getFirst().asText(), "");
    List<MatchResult> markers = MARKER.matcher(text).results().toList();
    if (markers.size() == 1) {
      MatchResult marker = markers.getFirst();
      IdPlace place =
          new IdPlace(
              Integer.parseInt(marker.group(1)),
              text.substring(0, marker.start()),
              text.substring(marker.end()));
      Template.Part part = template.parts().get(place.part);
      if ((part == Template.Field.UUID || part == Template.Field.SEQUENCE)
          && IdFormat.isPlain(place.prefix)
          && IdFormat.isPlain(place.suffix)) {
        return place;
      }
    }
    throw new TopicException(
        "id",
        "the template must give "
            + path
            + " one {{uuid}} or {{sequence}}, with only plain text around it");
  }

  /** Returns the tree with its leaves. A field that is all of its string keeps its own type. */
  Value fill(IntFunction<Value> leafOfPart) {
    return FieldPaths.map(
        marked,
        FieldPaths.VALUE,
        (path, leaf) -> {
          if (MARKER.matcher(path).find()) {
            throw new FormatException(
                "with a schema, the names in a template are fixed and hold no {{field}}");
          }
          if (!(leaf instanceof Value.Text(String text)) || !MARKER.matcher(text).find()) {
            return leaf;
          }
          List<Value> pieces =
              Stream.of(MARKER.splitWithDelimiters(text, -1))
                  .filter(piece -> !piece.isEmpty())
                  .map(piece -> {
                    Matcher marker = MARKER.matcher(piece);
                    return marker.matches()
                        ? leafOfPart.apply(Integer.parseInt(marker.group(1)))
                        : new Value.Text(piece);
                  })
                  .toList();
          return pieces.size() == 1
              ? pieces.getFirst()
              : new Value.GeneratedText(
                  ValueWriter.join(pieces.stream().map(Scalars::text).toList()), false);
        });
  }
}
