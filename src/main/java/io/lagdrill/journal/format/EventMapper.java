package io.lagdrill.journal.format;

import io.lagdrill.engine.protocol.TimelineEvent;

/** Converts a timeline event to and from its stored form. */
public final class EventMapper {
  private static final EnumWords<TimelineEvent.Type> TYPES =
      new EnumWords<>(
          "event type",
          TimelineEvent.Type.values(),
          type ->
              switch (type) {
                case PHASE -> "phase";
                case STEP -> "step";
                case GUARD -> "guard";
                case BREAKER -> "breaker";
                case REBALANCE -> "rebalance";
                case FAULT -> "fault";
                case NOTE -> "note";
              });

  private EventMapper() {}

  public static StoredEvent toStored(TimelineEvent event) {
    return new StoredEvent(event.elapsed(), TYPES.word(event.type()), event.text());
  }

  public static TimelineEvent fromStored(StoredEvent event) {
    return new TimelineEvent(event.elapsed(), TYPES.constant(event.type()), event.text());
  }
}
