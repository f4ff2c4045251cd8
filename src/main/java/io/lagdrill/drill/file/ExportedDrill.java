package io.lagdrill.drill.file;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.YamlNode.Mapping;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A drill file prepared for other machines. It has {@code --set} applied, has no comments, takes no
 * value from this environment, and expects the files that it names in one folder.
 *
 * @param drill the parsed drill, in which placeholders replace the addresses that are not known
 *     here
 * @param variables the variables that the text uses, and whether each must be set
 * @param files the local files to copy, by their names in the folder
 */
public record ExportedDrill(
    Drill drill, String text, Map<String, Boolean> variables, Map<String, String> files) {

  public static ExportedDrill of(
      Path file, DrillOverrides overrides, Map<String, String> environment, String folder) {
    ValidationErrors errors = new ValidationErrors();
    Mapping root = YamlReader.drill(YamlReader.text(file), file.toString(), errors);
    SetOptions.apply(overrides.set(), root, errors);
    errors.throwIfAny();
    DrillExporter exporter =
        new DrillExporter(file.toAbsolutePath().resolveSibling(""), folder, environment, errors);
    exporter.visit(Drill.class, root, SettingPath.ROOT);
    List<String> set =
        Stream.concat(overrides.set().stream(), exporter.placeholders.stream()).toList();
    Drill drill =
        DrillLoader.load(file, new DrillOverrides(set, overrides.scale(), false), environment)
            .drill();
    errors.throwIfAny();
    return new ExportedDrill(
        drill, YamlWriter.writeWithVariables(root), exporter.variables, exporter.files);
  }
}
