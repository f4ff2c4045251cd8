package io.lagdrill.drill;

/** What takes the place of a field of a sample or a mirrored message each time that it is sent. */
public enum FieldKind {
  /** The field gets the message's id. */
  ID,
  /** The field gets a value that it has in no other message of the run. */
  FRESH,
  /** The field gets the message's key. */
  KEY,
  /** The field moves with the send time. */
  TIME
}
