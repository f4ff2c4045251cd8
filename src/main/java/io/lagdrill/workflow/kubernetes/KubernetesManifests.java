package io.lagdrill.workflow.kubernetes;

import static java.util.Objects.requireNonNullElse;

import io.lagdrill.core.Json;
import io.lagdrill.drill.file.ExportedDrill;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A drill as Kubernetes objects. Whatever of the user's goes into them is quoted, and no secret
 * does: the drill's variables and files come from one Secret, which the team creates.
 *
 * @param run the name of the run directory
 */
public record KubernetesManifests(
    ExportedDrill exported, double scale, String run, Placement placement) {
  /** Where the Secret's keys appear as files. */
  public static final String SECRET_FOLDER = "/etc/lagdrill/secret";

  private static final String DRILL = "/etc/lagdrill/drill/drill.yaml";

  /**
   * Where and on what the pods run.
   *
   * @param cpu and {@code memory} are what each worker asks for
   */
  public record Placement(
      String image,
      @Nullable String namespace,
      @Nullable String secret,
      String cpu,
      String memory,
      String storage) {}

  /** What the objects of a drill are called, short enough for a pod's name to be a host name. */
  private String name() {
    String plain = exported.drill().name().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
    return ("lagdrill-" + plain.substring(0, Math.min(32, plain.length())))
        .replaceAll("-+", "-")
        .replaceFirst("-$", "");
  }

  private String secret() {
    return requireNonNullElse(placement.secret(), name());
  }

  /** The command that creates the Secret from this shell's variables, if the drill needs one. */
  public Optional<String> secretCommand() {
    List<String> options = new ArrayList<>();
    exported
        .variables()
        .keySet()
        .forEach(name -> options.add("--from-literal=%s=\"$%<s\"".formatted(name)));
    exported
        .files()
        .forEach(
            (name, local) ->
                options.add("--from-file=%s='%s'".formatted(name, local.replace("'", "'\\''"))));
    String namespace = placement.namespace() == null ? "" : " --namespace " + placement.namespace();
    return options.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "kubectl create secret generic %s%s \\\n  %s"
                .formatted(secret(), namespace, String.join(" \\\n  ", options)));
  }

  public String yaml() {
    List<String> objects = new ArrayList<>();
    objects.add(
        head("v1", "ConfigMap", "") + "data:\n  drill.yaml: |\n" + exported.text().indent(4));
    objects.add(
        head("v1", "PersistentVolumeClaim", "-runs")
            + """
            spec:
              accessModes: [ReadWriteOnce]
              resources:
                requests: {storage: %s}
            """
                .formatted(Json.write(placement.storage())));
    objects.add(coordinator());
    if (exported.drill().workers() > 0) {
      objects.add(workers());
    }
    objects.add(shell());
    return String.join("---\n", objects);
  }

  private String scaled() {
    return scale == 1 ? "" : " --scale " + BigDecimal.valueOf(scale).toPlainString();
  }

  /** A verdict ends the Job. Only a pod that was killed or evicted is followed by a resume. */
  private String coordinator() {
    String script =
        ("if [ -s %1$s/journal.jsonl ]; then exec lagdrill resume %1$s;"
                + " else exec lagdrill run %2$s --out %1$s --yes%3$s; fi")
            .formatted("/runs/" + run, DRILL, scaled());
    boolean alone = exported.drill().workers() == 0;
    return head("batch/v1", "Job", "-coordinator")
        + """
        spec:
          backoffLimit: 3
          podReplacementPolicy: Failed
          podFailurePolicy:
            rules:
              - action: FailJob
                onExitCodes: {operator: In, values: [1, 2, 3, 4, 5]}
        """
        + pod(
            "coordinator",
            List.of("sh", "-c", script),
            alone ? placement.cpu() : "1",
            alone ? placement.memory() : "2Gi");
  }

  private String workers() {
    int workers = exported.drill().workers();
    String command =
        "lagdrill worker " + DRILL + " --name worker-$(JOB_COMPLETION_INDEX) --log /dev/stderr";
    return head("batch/v1", "Job", "-worker")
        + """
        spec:
          completionMode: Indexed
          completions: %1$d
          parallelism: %1$d
          backoffLimitPerIndex: 6
        """
            .formatted(workers)
        + pod(
            "worker", List.of((command + scaled()).split(" ")), placement.cpu(), placement.memory())
        + """
        topologySpreadConstraints:
          - maxSkew: 1
            topologyKey: kubernetes.io/hostname
            whenUnsatisfiable: ScheduleAnyway
            labelSelector:
              matchLabels: %s
        """
            .formatted(labels("worker"))
            .indent(6);
  }

  /** Nothing can be copied out of a pod that has ended, so this one can be started afterwards. */
  private String shell() {
    return head("batch/v1", "Job", "-shell")
        + "spec:\n  suspend: true\n  backoffLimit: 0\n"
        + pod("shell", List.of("sleep", "4h"), "250m", "2Gi");
  }

  private String head(String version, String kind, String suffix) {
    return """
    apiVersion: %s
    kind: %s
    metadata:
      name: %s
    %s  labels: {app.kubernetes.io/name: lagdrill, app.kubernetes.io/instance: %s}
    """
        .formatted(
            version,
            kind,
            name() + suffix,
            placement.namespace() == null
                ? ""
                : "  namespace: " + Json.write(placement.namespace()) + "\n",
            name());
  }

  private String labels(String component) {
    return "{app.kubernetes.io/instance: %s, app.kubernetes.io/component: %s}"
        .formatted(name(), component);
  }

  private String pod(String component, List<String> command, String cpu, String memory) {
    boolean worker = component.equals("worker");
    StringBuilder env = new StringBuilder();
    exported
        .variables()
        .forEach(
            (name, required) ->
                env.append(
                    """
                    - name: %1$s
                      valueFrom: {secretKeyRef: {name: %2$s, key: %1$s, optional: %3$s}}
                    """
                        .formatted(Json.write(name), Json.write(secret()), !required)));
    return """
    template:
      metadata:
        labels: %1$s
        annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}
      spec:
        restartPolicy: Never
        automountServiceAccountToken: false
        enableServiceLinks: false
        terminationGracePeriodSeconds: 90
        securityContext:
          runAsNonRoot: true
          runAsUser: 10001
          runAsGroup: 10001
          fsGroup: 10001
          seccompProfile: {type: RuntimeDefault}
        containers:
          - name: lagdrill
            image: %2$s
            command: %3$s
    %4$s        resources:
              requests: {cpu: %5$s, memory: %6$s}
              limits: {memory: %6$s}
            securityContext:
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities: {drop: [ALL]}
            volumeMounts:
              - {name: drill, mountPath: /etc/lagdrill/drill, readOnly: true}
              - {name: secret, mountPath: %7$s, readOnly: true}
              - {name: tmp, mountPath: /tmp}
    %8$s    volumes:
          - {name: drill, configMap: {name: %9$s}}
          - {name: secret, secret: {secretName: %10$s, optional: %11$s, defaultMode: 288}}
          - {name: tmp, emptyDir: {}}
    %12$s\
    """
        .formatted(
            labels(component),
            Json.write(placement.image()),
            Json.write(command),
            env.isEmpty() ? "" : ("env:\n" + env.toString().indent(2)).indent(8),
            Json.write(cpu),
            Json.write(memory),
            SECRET_FOLDER,
            worker ? "" : "- {name: runs, mountPath: /runs}".indent(10),
            name(),
            Json.write(secret()),
            exported.files().isEmpty(),
            worker
                ? ""
                : "- {name: runs, persistentVolumeClaim: {claimName: %s-runs}}"
                    .formatted(name())
                    .indent(6))
        .indent(2);
  }
}
