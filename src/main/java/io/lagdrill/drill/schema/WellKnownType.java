package io.lagdrill.drill.schema;

import com.google.protobuf.Descriptors.Descriptor;

/** The Protobuf messages whose JSON form is not an object of their fields. */
enum WellKnownType {
  /** It is a time in ISO 8601. */
  TIMESTAMP,
  /** It is a number of seconds, which may have an {@code s} after it. */
  DURATION,
  /** It is the value of its only field, as {@code StringValue} and {@code Struct} are. */
  WRAPPER,
  /** It is any JSON value. */
  JSON_VALUE,
  /** It is an object of a type's URL and that type's bytes, which cannot be decoded. */
  ANY,
  NONE;

  static WellKnownType of(Descriptor type) {
    if (!type.getFile().getPackage().equals("google.protobuf")) {
      return NONE;
    }
    return switch (type.getName()) {
      case "Timestamp" -> TIMESTAMP;
      case "Duration" -> DURATION;
      case "Value" -> JSON_VALUE;
      case "Any" -> ANY;
      case "Struct", "ListValue", "FieldMask" -> WRAPPER;
      default -> type.getFile().getName().endsWith("/wrappers.proto") ? WRAPPER : NONE;
    };
  }
}
