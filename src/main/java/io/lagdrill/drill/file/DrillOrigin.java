package io.lagdrill.drill.file;

import java.util.List;

/**
 * Records where a drill came from, so that its secrets can be read again. It holds no secret.
 *
 * @param file the drill file's absolute path, or the name of a bundled drill
 * @param set the {@code --set} options, without their values
 */
public record DrillOrigin(
    String file, boolean bundled, List<String> set, double scale, boolean smoke) {}
