package io.lagdrill.runtime.load;

import io.lagdrill.drill.Secret;
import io.lagdrill.drill.mask.ShapeCipher;
import org.jspecify.annotations.Nullable;

/**
 * A process's place among those that produce for a run.
 *
 * @param lane a number that no other start of a process has in this run, counted from 0
 * @param from where its part of a mirrored source's partitions begins, from 0 to 1
 * @param to where that part ends
 * @param maskSecret the secret with which all processes mask mirrored messages alike, or null until
 *     it is known
 */
public record LoadShare(int lane, double from, double to, @Nullable Secret maskSecret) {
  /** A worker has this share until its coordinator gives it one. */
  public static final LoadShare NONE = new LoadShare(0, 0, 0, null);

  /** Returns the share of a process that produces alone. */
  public static LoadShare whole(int lane) {
    return new LoadShare(lane, 0, 1, ShapeCipher.newSecret());
  }
}
