name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    # Debian, because Ubuntu's chromium is a snap. --init reaps the servers that tests orphan.
    container:
      image: debian:12
      options: --init --shm-size=1g
    steps:
      - run: apt-get update -q && apt-get install -qy --no-install-recommends bzip2 ca-certificates curl git procps
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with: {distribution: temurin, java-version: "25"}
      - name: Install Maven
        run: |
          curl -fsS https://archive.apache.org/dist/maven/maven-3/3.10.3/binaries/apache-maven-3.10.3-bin.tar.gz | tar -xzC /opt
          echo /opt/apache-maven-3.10.3/bin >>"$GITHUB_PATH"
      - uses: mamba-org/setup-micromamba@v2
        with: {micromamba-binary-path: /usr/local/bin/micromamba}
      - run: .ci/run
