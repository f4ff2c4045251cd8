package io.lagdrill.drill;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The address and login of a schema registry that speaks Confluent's REST API. */
public record RegistrySpec(
    @Setting(content = Setting.Content.SERVER_URL, value = "Its base URL.") Secret url,
    @Setting(content = Setting.Content.FREE_TEXT, value = "A user for basic authentication.")
        @Nullable String user,
    @Setting("That user's password.") @Nullable Secret password,
    @Setting("A bearer token.") @Nullable Secret bearer,
    @Setting("The certificates to trust, in PEM. Left out, the JVM's.") @Nullable Path caFile) {}
