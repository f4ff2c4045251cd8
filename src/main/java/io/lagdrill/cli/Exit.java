package io.lagdrill.cli;

/** The exit codes that scripts rely on. */
enum Exit {
  PASS(0),
  FAIL(1),
  NOT_STARTED(2),
  ABORTED(3),
  INCONCLUSIVE(4),
  BROKEN(5);

  final int code;

  Exit(int code) {
    this.code = code;
  }
}
