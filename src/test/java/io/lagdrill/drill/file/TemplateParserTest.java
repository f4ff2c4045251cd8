package io.lagdrill.drill.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.lagdrill.drill.Template;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TemplateParserTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        " ",
        "{} {}",
        "1 2",
        "[1,]",
        "[01]",
        "[NaN]",
        "{a: 1}",
        "{'a': 1}",
        "[] // note",
        "\"open",
        "[\"a\tb\"]",
        "[\"\\q\"]",
        "[\"\\{{uuid}}\"]",
        "[{{sequence}}1]",
        "[1{{sequence}}]",
        "[{{uuid}}{{uuid}}]"
      })
  void onlyOneStrictJsonValueIsATemplate(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> TemplateParser.parse(text))
        .withMessageContaining("it is not JSON");
  }

  @Test
  void depthIsLimitedButTheLengthOfANameOrNumberIsNot() {
    assertThat(TemplateJson.isValid("[".repeat(100) + "]".repeat(100))).isTrue();
    assertThat(TemplateJson.isValid("[".repeat(101) + "]".repeat(101))).isFalse();
    assertThat(TemplateJson.isValid("{\"" + "n".repeat(60_000) + "\":" + "1".repeat(2000) + "}"))
        .isTrue();
  }

  @Test
  void aChoiceQuotesWhatIsNoJsonLiteral() {
    assertThat(TemplateParser.parse("{{choice -1.5e3, true, null, 010, 1 2, [], web}}").parts())
        .singleElement()
        .extracting(part -> ((Template.Choice) part).options())
        .isEqualTo(List.of("-1.5e3", "true", "null", "\"010\"", "\"1 2\"", "\"[]\"", "\"web\""));
  }
}
