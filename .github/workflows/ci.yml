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
      - run: apt-get update -q && apt-get install -qy --no-install-recommends ca-certificates git maven openjdk-17-jdk-headless procps
      - uses: actions/checkout@v4
      - run: .ci/run
