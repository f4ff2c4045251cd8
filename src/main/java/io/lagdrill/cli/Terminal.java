package io.lagdrill.cli;

import java.io.BufferedReader;
import java.io.PrintWriter;
import java.util.Map;

/**
 * A command's streams and environment. They are passed in so that tests can run whole commands
 * in-process.
 *
 * @param out takes results
 * @param err takes progress and errors
 * @param interactive whether a person is at a terminal
 */
record Terminal(
    PrintWriter out,
    PrintWriter err,
    BufferedReader in,
    Map<String, String> environment,
    boolean interactive) {}
