package io.lagdrill.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lagdrill.clients.RunNames;
import io.lagdrill.journal.GroupAudit;
import io.lagdrill.journal.Progress;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunRecord;
import io.lagdrill.protocol.Event;
import io.lagdrill.protocol.GroupTally;
import io.lagdrill.protocol.Tally;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A run directory as a test looks at it, while the run is live or afterwards. */
public record Watched(Path path) {
  public RunRecord record() {
    return new RunDirectory(path).read();
  }

  public RunNames names() {
    return record().header().names();
  }

  /** Empty until the run has begun. */
  public String journal() {
    try {
      return new String(Files.readAllBytes(path.resolve("journal.jsonl")), UTF_8);
    } catch (IOException notYet) {
      return "";
    }
  }

  /** The texts on the timeline that hold some words. */
  public List<String> events(String words) {
    return record().events().stream()
        .map(Event::text)
        .filter(text -> text.contains(words))
        .toList();
  }

  public GroupAudit audit(String group) {
    return record().audit().groups().get(group);
  }

  /** As of the last tick. */
  public Tally tally() {
    Progress progress = Files.exists(path.resolve("progress.json")) ? record().progress() : null;
    return progress == null ? Tally.NONE : progress.total();
  }

  public long count(String group, GroupTally.Counter counter) {
    return tally().group(group).count(counter);
  }

  public int rebalances() {
    return record().progress().rebalances().values().stream().mapToInt(count -> count).sum();
  }
}
