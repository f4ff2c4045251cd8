package io.lagdrill.drill.file;

import io.lagdrill.drill.Drill;
import io.lagdrill.drill.file.YamlNode.Mapping;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A drill file made fit to run on other machines: {@code --set} applied, comments dropped, no value
 * taken from this environment, and the files that it names looked for in one folder.
 *
 * @param drill for its figures only, since stand-ins replace addresses that are not known here
 * @param variables those that the text uses, and whether each must be set
 * @param files the local files that must travel, by their names in the folder
 */
public record ExportedDrill(
    Drill drill, String text, Map<String, Boolean> variables, Map<String, String> files) {

  public static ExportedDrill of(
      Path file, DrillOverrides overrides, Map<String, String> environment, String folder) {
    ValidationErrors errors = new ValidationErrors();
    Mapping root = YamlReader.drill(YamlReader.text(file), file.toString(), errors);
    SetOptions.apply(overrides.set(), root, errors);
    errors.refuseIfAny();
    DrillExporter exporter =
        new DrillExporter(file.toAbsolutePath().resolveSibling(""), folder, environment, errors);
    exporter.visit(Drill.class, root, SettingPath.ROOT);
    List<String> set =
        Stream.concat(overrides.set().stream(), exporter.placeholders.stream()).toList();
    Drill drill =
        DrillLoader.load(file, new DrillOverrides(set, overrides.scale(), false), environment)
            .drill();
    errors.refuseIfAny();
    return new ExportedDrill(
        drill, YamlWriter.writeWithVariables(root), exporter.variables, exporter.files);
  }
}
