package io.lagdrill.infra.registry;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lagdrill.core.Json;
import io.lagdrill.core.error.DrillException;
import io.lagdrill.core.error.UsageException;
import io.lagdrill.drill.RegistrySpec;
import io.lagdrill.drill.SecretRedactor;
import io.lagdrill.drill.schema.SchemaSource;
import io.lagdrill.infra.http.HttpEndpoint;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A client of a schema registry. A registry that is away or refuses gives a {@link UsageException}
 * of one line, which holds no credentials.
 */
public final class SchemaRegistry {
  private static final Duration TIMEOUT = Duration.ofSeconds(15);
  private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
  private static final int MAX_REFERENCES = 500;

  private final HttpEndpoint endpoint;
  private final Set<String> secrets = new HashSet<>();

  /**
   * A schema in the registry.
   *
   * @param source its text with all that it refers to, or null for a JSON Schema, which decoding
   *     does not need
   */
  public record Registered(int id, int version, @Nullable SchemaSource source) {}

  /**
   * A schema's reference to a version of another subject, under the name by which it imports that.
   */
  public record Reference(String name, String subject, int version) {}

  public SchemaRegistry(RegistrySpec spec) {
    Stream.of(spec.password(), spec.bearer())
        .filter(Objects::nonNull)
        .forEach(secret -> secrets.add(secret.reveal()));
    String authorization =
        spec.bearer() != null
            ? "Bearer " + spec.bearer().reveal().strip()
            : spec.user() == null
                ? null
                : HttpEndpoint.basicAuth(
                    spec.user() + ":" + (spec.password() == null ? "" : spec.password().reveal()));
    try {
      endpoint =
          spec.caFile() == null
              ? new HttpEndpoint(spec.url().reveal(), authorization)
              : HttpEndpoint.trusting(spec.caFile(), spec.url().reveal(), authorization);
    } catch (DrillException e) {
      throw new UsageException("the schema registry cannot be used: " + e.getMessage(), e);
    }
  }

  public static Optional<SchemaRegistry> of(@Nullable RegistrySpec spec) {
    return Optional.ofNullable(spec).map(SchemaRegistry::new);
  }

  public List<String> subjects() {
    JsonNode names = require(call("GET", "/subjects", "", null), "list its subjects");
    return names.valueStream().map(JsonNode::asText).toList();
  }

  public Optional<Registered> byId(int id) {
    return call("GET", "/schemas/ids/" + id, "", null)
        .map(answer -> new Registered(id, 0, source(answer)));
  }

  public Optional<Registered> latest(String subject) {
    return version(subject, "latest")
        .map(answer ->
            new Registered(
                answer.path("id").asInt(), answer.path("version").asInt(), source(answer)));
  }

  /** Adds a text to a subject, and returns the version that it has there. */
  public Registered register(
      String subject, SchemaSource.Language language, String text, List<Reference> references) {
    require(
        call(
            "POST",
            path(subject) + "/versions",
            "",
            new ObjectMapper()
                .valueToTree(
                    Map.of("schema", text, "schemaType", language, "references", references))),
        "register " + subject);
    return latest(subject)
        .orElseThrow(
            () -> failure("it took the subject " + subject + ", and then did not have it"));
  }

  /**
   * Deletes a subject that was given one version. If that is not its first, the subject has older
   * ones that were deleted softly, and it is deleted only softly again, so that they can still be
   * restored.
   */
  public void delete(String subject) {
    boolean hadNoOthers =
        version(subject, "latest")
            .filter(latest -> latest.path("version").asInt() == 1)
            .isPresent();
    call("DELETE", path(subject), "", null);
    if (hadNoOthers) {
      call("DELETE", path(subject), "permanent=true", null);
    }
  }

  private Optional<JsonNode> version(String subject, String version) {
    return call("GET", path(subject) + "/versions/" + version, "", null);
  }

  private static String path(String subject) {
    return "/subjects/" + URLEncoder.encode(subject, StandardCharsets.UTF_8).replace("+", "%20");
  }

  private @Nullable SchemaSource source(JsonNode answer) {
    String type = answer.path("schemaType").asText("AVRO");
    if (!answer.path("schema").isTextual()) {
      throw failure("its answer holds no schema; check the URL's path");
    }
    if (type.equals("JSON")) {
      return null;
    }
    SequencedMap<String, String> imports = new LinkedHashMap<>();
    addReferences(answer, imports, new HashSet<>());
    return new SchemaSource(
        type.equals("PROTOBUF") ? SchemaSource.Language.PROTOBUF : SchemaSource.Language.AVRO,
        answer.get("schema").asText(),
        imports);
  }

  private void addReferences(JsonNode schema, Map<String, String> imports, Set<String> started) {
    for (JsonNode reference : schema.path("references")) {
      String name = reference.path("name").asText();
      if (started.size() < MAX_REFERENCES && started.add(name)) {
        String subject = reference.path("subject").asText();
        JsonNode other =
            require(
                version(subject, Integer.toString(reference.path("version").asInt())),
                "read the subject " + subject);
        addReferences(other, imports, started);
        imports.put(name, other.path("schema").asText());
      }
    }
  }

  private JsonNode require(Optional<JsonNode> answer, String what) {
    return answer.orElseThrow(
        () -> failure("it answers HTTP 404 when asked to " + what + "; check the URL's path"));
  }

  /** Returns the answer, or empty for HTTP 404. */
  private Optional<JsonNode> call(
      String method, String path, String parameters, @Nullable JsonNode body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder()
            .header("Accept", MEDIA_TYPE + ", application/json")
            .header("Content-Type", MEDIA_TYPE)
            .method(
                method,
                body == null
                    ? HttpRequest.BodyPublishers.noBody()
                    : HttpRequest.BodyPublishers.ofString(body.toString()));
    try {
      HttpResponse<String> response =
          endpoint.send(
              request,
              StringUtils.stripEnd(endpoint.path(), "/") + path,
              parameters,
              TIMEOUT,
              HttpResponse.BodyHandlers.ofString());
      if (response.statusCode() == 404) {
        return Optional.empty();
      }
      if (response.statusCode() / 100 != 2) {
        throw failure(
            HttpEndpoint.statusError(response).getMessage()
                + " ("
                + method
                + " "
                + path
                + reasonIn(response.body())
                + ")");
      }
      return Optional.of(Json.read(response.body(), JsonNode.class));
    } catch (JsonProcessingException e) {
      throw failure("its answer is not JSON; check the URL's path");
    } catch (DrillException e) {
      String cause = String.valueOf(e.getMessage());
      throw failure(
          cause.contains("certification path")
              ? "its certificate is not trusted; give its authority in ca_file"
              : cause);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure("the request was interrupted");
    }
  }

  private static String reasonIn(String body) {
    try {
      String reason = Json.read(body, JsonNode.class).path("message").asText();
      return reason.isBlank()
          ? ""
          : ": " + StringUtils.abbreviate(reason.replaceAll("[\\s\\p{Cc}]+", " "), 300);
    } catch (JsonProcessingException notFromARegistry) {
      return "";
    }
  }

  UsageException failure(String cause) {
    return new UsageException(
        "the schema registry at "
            + endpoint.hostAndPort()
            + ": "
            + SecretRedactor.redact(cause, secrets));
  }
}
