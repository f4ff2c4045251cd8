package io.lagdrill.load;

/** Makes one topic's messages for one producer. */
interface Payloads {
  Payload next();

  /** What a message carries, and the CRC-32C of its value. */
  @SuppressWarnings("ArrayRecordComponent") // never compared, and never copied
  record Payload(byte[] value, int crc) {}
}
