package io.lagdrill.journal.format;

import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.file.DrillOrigin;

/** Converts the parts of a run's header to and from their stored form. */
public final class HeaderMapper {
  private HeaderMapper() {}

  public static StoredHeader.Names toStored(RunNames names) {
    return new StoredHeader.Names(
        names.backlog(), names.drain(), names.topics(), names.groups(), names.tables());
  }

  public static StoredHeader.Origin toStored(DrillOrigin origin) {
    return new StoredHeader.Origin(
        origin.file(), origin.bundled(), origin.set(), origin.scale(), origin.smoke());
  }

  public static RunNames fromStored(StoredHeader.Names names) {
    return new RunNames(
        names.backlog(), names.drain(), names.topics(), names.groups(), names.tables());
  }

  public static DrillOrigin fromStored(StoredHeader.Origin origin) {
    return new DrillOrigin(
        origin.file(), origin.bundled(), origin.set(), origin.scale(), origin.smoke());
  }
}
