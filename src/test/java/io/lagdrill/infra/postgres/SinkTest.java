package io.lagdrill.infra.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.core.Implementations;
import io.lagdrill.drill.SinkMode;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SinkTest {
  @Test
  void everyModeThatStoresNamesASinkClassThatExists() {
    assertThat(Stream.of(SinkMode.values()).filter(SinkMode::writesToDatabase))
        .isNotEmpty()
        .allSatisfy(mode ->
            assertThat(Implementations.find(Sink.class, mode.sinkClass(), Sink.Context.class))
                .isNotNull());
  }
}
