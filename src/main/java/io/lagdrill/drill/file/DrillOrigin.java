package io.lagdrill.drill.file;

import java.util.List;

/**
 * Where a drill came from, which is where its secrets are read again. It holds none itself.
 *
 * @param file the drill file's absolute path, or the name of a bundled drill
 * @param set the {@code --set} options, without their values
 */
public record DrillOrigin(
    String file, boolean bundled, List<String> set, double scale, boolean smoke) {}
