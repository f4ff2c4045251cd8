package io.lagdrill.drill.file;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.Tree.Fields;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * The ways to get a {@link Drill}. Text becomes a tree; {@code --set} and the environment edit the
 * tree; the tree is bound to records; the records are checked against each other. Whatever is wrong
 * comes as one {@link Refusal}, a problem a line.
 */
public final class DrillFile {
  private static final Path HERE = Path.of("");

  private final Problems problems = new Problems();
  private final Declared declared = new Declared(problems);
  private final Leaves leaves;

  private DrillFile(Path folder, Overrides overrides) {
    leaves = new Leaves(problems, declared, folder, overrides);
  }

  public static LoadedDrill load(Path file, Overrides overrides, Map<String, String> environment) {
    Path absolute = file.toAbsolutePath();
    return new DrillFile(absolute.resolveSibling(""), overrides)
        .read(
            YamlReader.text(file),
            file.toString(),
            origin(absolute.toString(), false, overrides),
            overrides,
            environment);
  }

  public static LoadedDrill bundled(
      String name, Overrides overrides, Map<String, String> environment) {
    return new DrillFile(HERE, overrides)
        .read(
            Bundled.text(name),
            name + ".yaml",
            origin(name, true, overrides),
            overrides,
            environment);
  }

  /** A drill from its text, with no environment. */
  public static Drill parse(String yaml) {
    return new DrillFile(HERE, Overrides.NONE)
        .read(yaml, "drill.yaml", origin("", false, Overrides.NONE), Overrides.NONE, Map.of())
        .drill();
  }

  /** The drill of a run directory, from that file alone. Its secrets read {@code (secret)}. */
  public static Drill recorded(Path drillYaml) {
    DrillFile file = new DrillFile(HERE, Overrides.NONE);
    return file.trusted(file.record(drillYaml));
  }

  /** The drill of a run directory with its secrets, read again from where it got them. */
  public static LoadedDrill reopen(
      Path drillYaml, Origin origin, List<String> set, Map<String, String> environment) {
    DrillFile file = new DrillFile(HERE, Overrides.NONE);
    Fields root = YamlReader.drill(YamlReader.text(drillYaml), drillYaml.toString(), file.problems);
    Assignments.apply(set, root, file.problems);
    Variables.substitute(root, environment);
    Reopening.restoreSecrets(root, origin, environment, file.problems);
    Drill drill = file.bind(root);
    if (!set.isEmpty()) {
      Checks.changeable(drill, file.problems);
    }
    return file.loaded(drill, origin);
  }

  /** Every setting by its dotted key, in the order of the reference, without secrets. */
  public static Map<String, String> flat(Drill drill) {
    return Unbinder.flat(drill);
  }

  private static Origin origin(String file, boolean bundled, Overrides overrides) {
    List<String> keys = overrides.set().stream().map(Assignments::withoutValue).toList();
    return new Origin(file, bundled, keys, overrides.scale(), overrides.smoke());
  }

  private LoadedDrill read(
      String yaml,
      String source,
      Origin origin,
      Overrides overrides,
      Map<String, String> environment) {
    Fields root = YamlReader.drill(yaml, source, problems);
    Assignments.apply(overrides.set(), root, problems);
    Variables.substitute(root, environment);
    Drill drill = MessageChecks.withSizesOfSamples(bind(root), problems);
    Checks.all(drill, problems);
    if (!overrides.smoke()) {
      return loaded(drill, origin);
    }
    problems.refuseIfAny();
    DrillFile small = new DrillFile(HERE, Overrides.NONE);
    return small.loaded(
        small.trusted(Smoke.shrink(drill, new Secrets(leaves.variables()))), origin);
  }

  private Fields record(Path drillYaml) {
    Fields root = YamlReader.drill(YamlReader.text(drillYaml), drillYaml.toString(), problems);
    Variables.substitute(root, Map.of());
    return root;
  }

  private Drill bind(Fields root) {
    return new Binder(problems, leaves, declared).drill(root);
  }

  /** Binds a drill that has passed its checks before. */
  private Drill trusted(Fields root) {
    Drill drill = bind(root);
    problems.refuseIfAny();
    return drill;
  }

  private LoadedDrill loaded(Drill drill, Origin origin) {
    Secrets secrets = new Secrets(leaves.variables());
    gather("kafka", drill.kafka().propertiesFile(), secrets);
    gather("control", drill.control() == null ? null : drill.control().propertiesFile(), secrets);
    problems.refuseIfAny();
    String recorded = YamlWriter.write(Unbinder.tree(drill, secrets));
    return new LoadedDrill(drill, recorded, origin, secrets.found());
  }

  private void gather(String section, @Nullable Path file, Secrets secrets) {
    if (file == null) {
      return;
    }
    try (InputStream in = Files.newInputStream(file)) {
      Properties settings = new Properties();
      settings.load(new java.io.ByteArrayInputStream(in.readNBytes(YamlReader.MOST_BYTES)));
      secrets.gather(settings);
    } catch (IOException | IllegalArgumentException e) {
      problems.at(
          section + ".properties_file",
          file + (Files.exists(file) ? " cannot be read as a properties file" : " does not exist"));
    }
  }
}
