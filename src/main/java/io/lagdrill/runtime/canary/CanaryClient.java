package io.lagdrill.runtime.canary;

/** Carries out the requests of one canary, on threads and connections of its own. */
interface CanaryClient extends AutoCloseable {

  /** Starts a request and returns at once. */
  void send(CanaryRequest request);

  /** Returns how many requests it takes to open every connection. */
  int connections();

  @Override
  void close();
}
