package io.lagdrill.drill;

import io.lagdrill.core.unit.Bytes;
import io.lagdrill.core.unit.Count;
import io.lagdrill.drill.Setting.Content;
import io.lagdrill.drill.Setting.Smoke;
import org.jspecify.annotations.Nullable;

/** The {@code postgres} section. Without an address it stands for the sandbox. */
public record PostgresSpec(
    @Setting(
            content = Content.DATABASE_URL,
            value = "A postgresql:// or jdbc:postgresql:// URL; or `sandbox`.")
        @Nullable Secret url,
    @Setting(content = Content.FREE_TEXT, value = "The user, if the URL names none.")
        @Nullable String user,
    @Setting("The password, if the URL holds none.") @Nullable Secret password,
    @Setting(
            smoke = Smoke.OPTIONAL,
            value =
                "What the database can take; percentages in guards and expectations are of this.")
        Capacity capacity,
    @Setting(min = "1KB", value = "The most that the drill may write. Outside the sandbox, 5GB.")
        @Nullable Bytes diskBudget) {

  /** The database's declared limits, each per second. */
  public record Capacity(
      @Setting(min = "1", value = "Statements a second.") @Nullable Count qps,
      @Setting(min = "1", value = "Transactions a second.") @Nullable Count tps,
      @Setting(min = "1", value = "Rows written a second.") @Nullable Count rows) {}

  public boolean sandboxed() {
    return url == null;
  }
}
