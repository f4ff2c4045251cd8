package io.lagdrill.drill.file;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.YamlNode.Mapping;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Loads a {@link Drill}. The text is parsed into a tree, {@code --set} and the environment edit the
 * tree, the tree is bound to records, and the records are checked against each other. All errors
 * are thrown as one {@link UsageException}, with one on each line.
 */
public final class DrillLoader {
  private static final Path WORKING_DIRECTORY = Path.of("");

  private final ValidationErrors errors = new ValidationErrors();
  private final SymbolTable symbols = new SymbolTable(errors);
  private final ScalarBinder scalars;

  private DrillLoader(Path folder, DrillOverrides overrides) {
    scalars = new ScalarBinder(errors, symbols, folder, overrides);
  }

  public static LoadedDrill load(
      Path file, DrillOverrides overrides, Map<String, String> environment) {
    Path absolute = file.toAbsolutePath();
    return new DrillLoader(absolute.resolveSibling(""), overrides)
        .read(
            YamlReader.text(file),
            file.toString(),
            origin(absolute.toString(), false, overrides),
            overrides,
            environment);
  }

  public static LoadedDrill bundled(
      String name, DrillOverrides overrides, Map<String, String> environment) {
    return new DrillLoader(WORKING_DIRECTORY, overrides)
        .read(
            BundledDrills.text(name),
            name + ".yaml",
            origin(name, true, overrides),
            overrides,
            environment);
  }

  /** Parses a drill from its text, with no environment variables. */
  public static Drill parse(String yaml) {
    return new DrillLoader(WORKING_DIRECTORY, DrillOverrides.NONE)
        .read(
            yaml,
            "drill.yaml",
            origin("", false, DrillOverrides.NONE),
            DrillOverrides.NONE,
            Map.of())
        .drill();
  }

  /** Loads the drill of a run directory from that file alone. Its secrets read {@code (secret)}. */
  public static Drill recorded(Path drillYaml) {
    DrillLoader loader = new DrillLoader(WORKING_DIRECTORY, DrillOverrides.NONE);
    return loader.bindUnchecked(loader.readRecorded(drillYaml));
  }

  /** Loads the drill of a run directory, and reads its secrets again from their original source. */
  public static LoadedDrill reopen(
      Path drillYaml, DrillOrigin origin, List<String> set, Map<String, String> environment) {
    DrillLoader loader = new DrillLoader(WORKING_DIRECTORY, DrillOverrides.NONE);
    Mapping root =
        YamlReader.drill(YamlReader.text(drillYaml), drillYaml.toString(), loader.errors);
    SetOptions.apply(set, root, loader.errors);
    VariableSubstitution.substitute(root, environment);
    SecretRestorer.restoreSecrets(root, origin, environment, loader.errors);
    Drill drill = loader.bind(root);
    if (!set.isEmpty()) {
      DrillChecks.checkChangeable(drill, loader.errors);
    }
    // A run of format 1 may lack the units of its signals, and must still resume as it was.
    if (set.stream().map(DrillLoader::sectionOf).anyMatch(Set.of("guards", "metrics")::contains)) {
      SignalChecks.check(drill, loader.errors);
    }
    return loader.loaded(drill, origin);
  }

  /** Returns whether {@code resume} accepts a {@code --set KEY=VALUE} option. */
  public static boolean mayChangeOnResume(String assignment) {
    return sectionsChangeableOnResume().contains(sectionOf(assignment));
  }

  private static String sectionOf(String assignment) {
    return assignment.stripLeading().split("\\W", 2)[0].toLowerCase(Locale.ROOT);
  }

  /** Returns the top-level keys that may change after a run has begun, in the reference's order. */
  public static List<String> sectionsChangeableOnResume() {
    return SettingKey.of(Drill.class).values().stream()
        .filter(key -> key.setting().changeableOnResume())
        .map(SettingKey::name)
        .toList();
  }

  /** Returns every setting by its dotted key, in the order of the reference, without secrets. */
  public static Map<String, String> flat(Drill drill) {
    return DrillSerializer.flat(drill);
  }

  private static DrillOrigin origin(String file, boolean bundled, DrillOverrides overrides) {
    List<String> keys = overrides.set().stream().map(SetOptions::withoutValue).toList();
    return new DrillOrigin(file, bundled, keys, overrides.scale(), overrides.smoke());
  }

  private LoadedDrill read(
      String yaml,
      String source,
      DrillOrigin origin,
      DrillOverrides overrides,
      Map<String, String> environment) {
    Mapping root = YamlReader.drill(yaml, source, errors);
    SetOptions.apply(overrides.set(), root, errors);
    VariableSubstitution.substitute(root, environment);
    TopicMeasurer measurer = new TopicMeasurer(bind(root), errors);
    Drill drill = measurer.drill();
    DrillChecks.checkAll(drill, measurer::fieldsOf, errors);
    if (!overrides.smoke()) {
      return loaded(drill, origin);
    }
    errors.throwIfAny();
    DrillLoader smokeLoader = new DrillLoader(WORKING_DIRECTORY, DrillOverrides.NONE);
    return smokeLoader.loaded(
        smokeLoader.bindUnchecked(
            SmokeShrinker.shrink(drill, new SecretCollector(scalars.variables()))),
        origin);
  }

  private Mapping readRecorded(Path drillYaml) {
    Mapping root = YamlReader.drill(YamlReader.text(drillYaml), drillYaml.toString(), errors);
    VariableSubstitution.substitute(root, Map.of());
    return root;
  }

  private Drill bind(Mapping root) {
    return new DrillBinder(errors, scalars, symbols).drill(root);
  }

  /** Binds a drill that has passed its checks before. */
  private Drill bindUnchecked(Mapping root) {
    Drill drill = bind(root);
    errors.throwIfAny();
    return drill;
  }

  private LoadedDrill loaded(Drill drill, DrillOrigin origin) {
    SecretCollector secrets = new SecretCollector(scalars.variables());
    collectSecrets("kafka", drill.kafka().propertiesFile(), secrets);
    collectSecrets(
        "mirror", drill.mirror() == null ? null : drill.mirror().propertiesFile(), secrets);
    collectSecrets(
        "control", drill.control() == null ? null : drill.control().propertiesFile(), secrets);
    errors.throwIfAny();
    String recorded = YamlWriter.write(DrillSerializer.tree(drill, secrets));
    return new LoadedDrill(drill, recorded, origin, secrets.found());
  }

  private void collectSecrets(String section, @Nullable Path file, SecretCollector secrets) {
    if (file == null) {
      return;
    }
    try (InputStream in = Files.newInputStream(file)) {
      Properties settings = new Properties();
      settings.load(new ByteArrayInputStream(in.readNBytes(YamlReader.MAX_BYTES)));
      secrets.collect(settings);
    } catch (IOException | IllegalArgumentException e) {
      errors.at(
          section + ".properties_file",
          file + (Files.exists(file) ? " cannot be read as a properties file" : " does not exist"));
    }
  }
}
