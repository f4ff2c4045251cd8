package io.lagdrill.cli;

import static java.util.Objects.requireNonNullElse;

import picocli.CommandLine.IVersionProvider;

/** Gives the text of {@code --version}. The number comes from the jar's manifest. */
final class VersionProvider implements IVersionProvider {
  @Override
  public String[] getVersion() {
    String version = VersionProvider.class.getPackage().getImplementationVersion();
    return new String[] {"lagdrill " + requireNonNullElse(version, "(not packaged)")};
  }
}
