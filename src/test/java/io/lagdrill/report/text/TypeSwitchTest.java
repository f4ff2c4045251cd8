package io.lagdrill.report.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TypeSwitchTest {
  private sealed interface Shape {}

  private record Square(int side) implements Shape {}

  private record Point() implements Shape {}

  @Test
  void itIsBuiltOnlyWithACaseForEachType() {
    TypeSwitch<Shape, Integer> width =
        new TypeSwitch<Shape, Integer>(Shape.class).on(Square.class, Square::side);
    assertThatIllegalStateException().isThrownBy(width::build).withMessageContaining("Point");

    Function<Shape, Integer> complete = width.on(Point.class, point -> 0).build();
    assertThat(complete.apply(new Square(3))).isEqualTo(3);
    assertThat(complete.apply(new Point())).isZero();
  }

  @ParameterizedTest
  @ValueSource(classes = {VerdictText.class, CheckText.class, RiskText.class, ComparisonText.class})
  void everyValueOfTheAnalysisHasWording(Class<?> text) {
    assertThatNoException().isThrownBy(() -> Class.forName(text.getName()));
  }
}
