package io.lagdrill.cli;

import java.io.BufferedReader;
import java.io.PrintWriter;
import java.util.Map;

/**
 * What a command knows of the world around it, so that tests can run whole commands in-process.
 *
 * @param out results
 * @param err progress and errors
 * @param interactive whether a person is at a terminal
 */
record Terminal(
    PrintWriter out,
    PrintWriter err,
    BufferedReader in,
    Map<String, String> environment,
    boolean interactive) {}
