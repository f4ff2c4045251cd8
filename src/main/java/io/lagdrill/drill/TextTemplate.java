package io.lagdrill.drill;

import java.util.List;

/**
 * A text with generated fields, such as a header's value.
 *
 * @param text the template as it was typed
 */
public record TextTemplate(String text, List<Template.Part> parts) {}
