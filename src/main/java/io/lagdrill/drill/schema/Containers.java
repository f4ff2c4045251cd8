package io.lagdrill.drill.schema;

import io.lagdrill.core.SpellingSuggester;
import io.lagdrill.drill.value.FormatException;
import io.lagdrill.drill.value.Value;
import java.util.List;

/** Opens the arrays and objects of a value for the encoders. */
final class Containers {
  private Containers() {}

  static List<Value> items(Value value) {
    if (value instanceof Value.Items(List<Value> items)) {
      return items;
    }
    throw FormatException.misfit("an array", value);
  }

  static List<Value.Member> members(Value value) {
    if (value instanceof Value.Members object) {
      return object.members();
    }
    throw FormatException.misfit("an object", value);
  }

  /**
   * Refuses a member that the schema does not have, unless another version of the schema declared
   * it.
   */
  static void refuseUnlessDecoded(Value object, Value.Member member, List<String> known) {
    if (!(object instanceof Value.Members members && members.declared())) {
      throw new FormatException(SpellingSuggester.unknown("field", member.name(), known))
          .inField(member.name());
    }
  }
}
