package io.lagdrill.workflow.kubernetes;

import static io.lagdrill.core.OrderedMaps.object;
import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.ShellQuoting;
import io.lagdrill.drill.file.ExportedDrill;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Builds the Kubernetes objects that run a drill. They hold no secret: the drill's variables and
 * files come from one Secret, which the team creates.
 *
 * @param run the name of the run directory
 */
public record KubernetesManifests(
    ExportedDrill exported, double scale, String run, Placement placement) {
  /** The Secret's keys appear as files in this folder. */
  public static final String SECRET_FOLDER = "/etc/lagdrill/secret";

  private static final String DRILL_FOLDER = "/etc/lagdrill/drill";
  private static final String DRILL_FILE = "drill.yaml";
  private static final String DRILL_PATH = DRILL_FOLDER + "/" + DRILL_FILE;
  private static final String RUNS_FOLDER = "/runs";
  private static final String WORKER = "worker";
  private static final int USER_ID = 10001;

  /** This is 0440 in octal, so the pod's user and group may read the Secret's files. */
  private static final int SECRET_FILE_MODE = 288;

  /**
   * The image, namespace and resources of the pods.
   *
   * @param cpu each worker's CPU request
   * @param memory each worker's memory request and limit
   */
  public record Placement(
      String image,
      @Nullable String namespace,
      @Nullable String secret,
      String cpu,
      String memory,
      String storage) {}

  /**
   * Returns the prefix of the objects' names, which is short enough for a pod's name to be a host
   * name.
   */
  private String name() {
    String plain = exported.drill().name().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
    return ("lagdrill-" + plain.substring(0, Math.min(32, plain.length())))
        .replaceAll("-+", "-")
        .replaceFirst("-$", "");
  }

  private String secret() {
    return requireNonNullElse(placement.secret(), name());
  }

  /**
   * Returns the command that creates the Secret from this shell's variables, if the drill needs
   * one.
   */
  public Optional<String> secretCommand() {
    List<String> options = new ArrayList<>();
    exported
        .variables()
        .keySet()
        .forEach(name -> options.add("--from-literal=%s=\"$%<s\"".formatted(name)));
    exported
        .files()
        .forEach((name, local) ->
            options.add("--from-file=%s=%s".formatted(name, ShellQuoting.alwaysQuote(local))));
    String namespace = placement.namespace() == null ? "" : " --namespace " + placement.namespace();
    return options.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "kubectl create secret generic %s%s \\\n  %s"
                .formatted(secret(), namespace, String.join(" \\\n  ", options)));
  }

  public String yaml() {
    List<Map<String, Object>> objects = new ArrayList<>();
    objects.add(resource("v1", "ConfigMap", name(), "data", object(DRILL_FILE, exported.text())));
    objects.add(runsVolumeClaim());
    objects.add(coordinatorJob());
    if (exported.drill().workers() > 0) {
      objects.add(workerJob());
    }
    objects.add(shellJob());
    return ManifestWriter.write(objects);
  }

  private String runsClaimName() {
    return name() + "-runs";
  }

  private Map<String, Object> runsVolumeClaim() {
    Map<String, Object> spec =
        object(
            "accessModes", List.of("ReadWriteOnce"),
            "resources", object("requests", object("storage", placement.storage())));
    return resource("v1", "PersistentVolumeClaim", runsClaimName(), "spec", spec);
  }

  private String scaleOption() {
    return scale == 1 ? "" : " --scale " + BigDecimal.valueOf(scale).toPlainString();
  }

  /** A verdict ends the Job. Only a pod that was killed or evicted is followed by a resume. */
  private Map<String, Object> coordinatorJob() {
    String script =
        ("if [ -s %1$s/journal.jsonl ]; then exec lagdrill resume %1$s;"
                + " else exec lagdrill run %2$s --out %1$s --yes%3$s; fi")
            .formatted(RUNS_FOLDER + "/" + run, DRILL_PATH, scaleOption());
    Map<String, Object> failOnVerdict =
        object(
            "action",
            "FailJob",
            "onExitCodes",
            object("operator", "In", "values", List.of(1, 2, 3, 4, 5)));
    Map<String, Object> spec =
        object(
            "backoffLimit",
            3,
            "podReplacementPolicy",
            "Failed",
            "podFailurePolicy",
            object("rules", List.of(failOnVerdict)));
    boolean alone = exported.drill().workers() == 0;
    return job(
        "coordinator",
        spec,
        List.of("sh", "-c", script),
        alone ? placement.cpu() : "1",
        alone ? placement.memory() : "2Gi");
  }

  private Map<String, Object> workerJob() {
    int workers = exported.drill().workers();
    String command =
        "lagdrill worker %s --name worker-$(JOB_COMPLETION_INDEX) --log /dev/stderr%s"
            .formatted(DRILL_PATH, scaleOption());
    Map<String, Object> spec =
        object(
            "completionMode",
            "Indexed",
            "completions",
            workers,
            "parallelism",
            workers,
            "backoffLimitPerIndex",
            6);
    return job(WORKER, spec, List.of(command.split(" ")), placement.cpu(), placement.memory());
  }

  /** Nothing can be copied out of a pod that has ended, so this Job can be started afterwards. */
  private Map<String, Object> shellJob() {
    return job(
        "shell", object("suspend", true, "backoffLimit", 0), List.of("sleep", "4h"), "250m", "2Gi");
  }

  private Map<String, Object> resource(
      String apiVersion, String kind, String name, String bodyKey, Map<String, Object> body) {
    Map<String, Object> metadata = object("name", name);
    if (placement.namespace() != null) {
      metadata.put("namespace", placement.namespace());
    }
    metadata.put(
        "labels",
        object("app.kubernetes.io/name", "lagdrill", "app.kubernetes.io/instance", name()));
    return object("apiVersion", apiVersion, "kind", kind, "metadata", metadata, bodyKey, body);
  }

  /** Adds the pod template to a Job's spec, and returns the Job. */
  private Map<String, Object> job(
      String component, Map<String, Object> spec, List<String> command, String cpu, String memory) {
    Map<String, Object> metadata =
        object(
            "labels", podLabels(component),
            "annotations", object("cluster-autoscaler.kubernetes.io/safe-to-evict", "false"));
    spec.put(
        "template",
        object(
            "metadata",
            metadata,
            "spec",
            podSpec(component, container(component, command, cpu, memory))));
    return resource("batch/v1", "Job", name() + "-" + component, "spec", spec);
  }

  private Map<String, Object> podLabels(String component) {
    return object("app.kubernetes.io/instance", name(), "app.kubernetes.io/component", component);
  }

  private Map<String, Object> podSpec(String component, Map<String, Object> container) {
    Map<String, Object> securityContext =
        object(
            "runAsNonRoot", true,
            "runAsUser", USER_ID,
            "runAsGroup", USER_ID,
            "fsGroup", USER_ID,
            "seccompProfile", object("type", "RuntimeDefault"));
    Map<String, Object> spec =
        object(
            "restartPolicy",
            "Never",
            "automountServiceAccountToken",
            false,
            "enableServiceLinks",
            false,
            "terminationGracePeriodSeconds",
            90,
            "securityContext",
            securityContext,
            "containers",
            List.of(container),
            "volumes",
            volumes(component));
    if (component.equals(WORKER)) {
      Map<String, Object> acrossNodes =
          object(
              "maxSkew",
              1,
              "topologyKey",
              "kubernetes.io/hostname",
              "whenUnsatisfiable",
              "ScheduleAnyway",
              "labelSelector",
              object("matchLabels", podLabels(WORKER)));
      spec.put("topologySpreadConstraints", List.of(acrossNodes));
    }
    return spec;
  }

  private Map<String, Object> container(
      String component, List<String> command, String cpu, String memory) {
    Map<String, Object> container =
        object("name", "lagdrill", "image", placement.image(), "command", command);
    if (!exported.variables().isEmpty()) {
      container.put("env", environment());
    }
    container.put(
        "resources",
        object(
            "requests", object("cpu", cpu, "memory", memory), "limits", object("memory", memory)));
    container.put(
        "securityContext",
        object(
            "allowPrivilegeEscalation", false,
            "readOnlyRootFilesystem", true,
            "capabilities", object("drop", List.of("ALL"))));
    container.put("volumeMounts", volumeMounts(component));
    return container;
  }

  private List<Map<String, Object>> environment() {
    List<Map<String, Object>> environment = new ArrayList<>();
    exported
        .variables()
        .forEach((name, required) -> {
          Map<String, Object> key = object("name", secret(), "key", name, "optional", !required);
          environment.add(object("name", name, "valueFrom", object("secretKeyRef", key)));
        });
    return environment;
  }

  private static List<Map<String, Object>> volumeMounts(String component) {
    List<Map<String, Object>> mounts = new ArrayList<>();
    mounts.add(object("name", "drill", "mountPath", DRILL_FOLDER, "readOnly", true));
    mounts.add(object("name", "secret", "mountPath", SECRET_FOLDER, "readOnly", true));
    mounts.add(object("name", "tmp", "mountPath", "/tmp"));
    if (!component.equals(WORKER)) {
      mounts.add(object("name", "runs", "mountPath", RUNS_FOLDER));
    }
    return mounts;
  }

  private List<Map<String, Object>> volumes(String component) {
    Map<String, Object> secret =
        object(
            "secretName",
            secret(),
            "optional",
            exported.files().isEmpty(),
            "defaultMode",
            SECRET_FILE_MODE);
    List<Map<String, Object>> volumes = new ArrayList<>();
    volumes.add(object("name", "drill", "configMap", object("name", name())));
    volumes.add(object("name", "secret", "secret", secret));
    volumes.add(object("name", "tmp", "emptyDir", object()));
    if (!component.equals(WORKER)) {
      volumes.add(
          object("name", "runs", "persistentVolumeClaim", object("claimName", runsClaimName())));
    }
    return volumes;
  }
}
