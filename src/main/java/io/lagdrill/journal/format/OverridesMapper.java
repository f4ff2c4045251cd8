package io.lagdrill.journal.format;

import static io.lagdrill.journal.format.Conversions.mapValues;

import io.lagdrill.drill.SinkMode;
import io.lagdrill.drill.SinkSpec;
import io.lagdrill.engine.GroupSettings;
import io.lagdrill.engine.OperatorOverrides;
import java.util.Locale;

/** Converts the operator's overrides to and from their stored form. Nothing is left out. */
final class OverridesMapper {
  /** A mode's word comes from its word in drill files, which cannot change either. */
  private static final EnumWords<SinkMode> MODES =
      new EnumWords<>("sink mode", SinkMode.values(), mode -> mode.key().toUpperCase(Locale.ROOT));

  private static final EnumWords<SinkSpec.Payload> PAYLOADS =
      new EnumWords<>(
          "payload",
          SinkSpec.Payload.values(),
          payload ->
              switch (payload) {
                case FULL -> "FULL";
                case DIGEST -> "DIGEST";
              });

  private OverridesMapper() {}

  static StoredOverrides toStored(OperatorOverrides overrides) {
    return new StoredOverrides(
        overrides.pausedAt(),
        mapValues(overrides.groups(), OverridesMapper::toStored),
        overrides.changes().stream().map(OverridesMapper::toStored).toList());
  }

  private static StoredOverrides.Group toStored(GroupSettings group) {
    SinkSpec sink = group.sink();
    return new StoredOverrides.Group(
        group.consumers(),
        group.maxRate(),
        new StoredOverrides.Sink(
            MODES.word(sink.mode()),
            sink.batch(),
            sink.pool(),
            PAYLOADS.word(sink.payload()),
            sink.prefill(),
            sink.setup(),
            sink.statement()));
  }

  private static StoredOverrides.Change toStored(OperatorOverrides.Change change) {
    return new StoredOverrides.Change(change.elapsed(), change.group(), change.text());
  }

  static OperatorOverrides fromStored(StoredOverrides overrides) {
    return new OperatorOverrides(
        overrides.pausedAt(),
        mapValues(overrides.groups(), OverridesMapper::fromStored),
        overrides.changes().stream().map(OverridesMapper::fromStored).toList());
  }

  private static GroupSettings fromStored(StoredOverrides.Group group) {
    StoredOverrides.Sink sink = group.sink();
    return new GroupSettings(
        group.consumers(),
        group.maxRate(),
        new SinkSpec(
            MODES.constant(sink.mode()),
            sink.batch(),
            sink.pool(),
            PAYLOADS.constant(sink.payload()),
            sink.prefill(),
            sink.setup(),
            sink.statement()));
  }

  private static OperatorOverrides.Change fromStored(StoredOverrides.Change change) {
    return new OperatorOverrides.Change(change.elapsed(), change.group(), change.text());
  }
}
