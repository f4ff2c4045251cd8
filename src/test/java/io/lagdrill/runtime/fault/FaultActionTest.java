package io.lagdrill.runtime.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.lagdrill.core.Implementations;
import io.lagdrill.drill.FaultKind;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FaultActionTest {
  @ParameterizedTest
  @EnumSource(FaultKind.class)
  void everyKindNamesAConcreteActionClass(FaultKind kind) {
    Class<?> action =
        Implementations.find(FaultAction.class, kind.actionClass(), FaultContext.class)
            .getDeclaringClass();
    assertThat(java.lang.reflect.Modifier.isAbstract(action.getModifiers())).isFalse();
  }
}
