package io.lagdrill.workflow.run;

import io.lagdrill.drill.SecretRedactor;
import io.lagdrill.drill.file.LoadedDrill;
import io.lagdrill.journal.RunDirectory;
import io.lagdrill.journal.RunLocation;
import io.lagdrill.report.live.RunObserver;
import io.lagdrill.workflow.servers.ClusterLease;
import io.lagdrill.workflow.servers.ServerEnvironment;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A run's hold on its servers. It connects on first use, and keeps the lease on a shared cluster.
 */
final class RunServers {
  private final LoadedDrill loaded;
  private final RunDirectory directory;
  private final RunObserver observer;
  private volatile @Nullable ServerEnvironment environment;
  private boolean borrowed;
  private @Nullable ClusterLease lease;

  RunServers(LoadedDrill loaded, RunDirectory directory, RunObserver observer) {
    this.loaded = loaded;
    this.directory = directory;
    this.observer = observer;
  }

  /** Returns the servers. The first call checks them, and starts the sandbox if there is one. */
  ServerEnvironment connect() {
    ServerEnvironment connected = environment;
    if (connected == null) {
      connected = new ServerEnvironment(loaded, directory.sandbox(), observer::progress);
      environment = connected;
    }
    return connected;
  }

  /** Uses servers that another run keeps up, and that this run must not stop. */
  void borrow(ServerEnvironment lent) {
    environment = lent;
    borrowed = true;
  }

  /** Removes the drill's secrets from a text, and those of the servers once they are known. */
  String redact(String text) {
    ServerEnvironment connected = environment;
    return connected == null
        ? SecretRedactor.redact(text, loaded.secrets())
        : connected.redact(text);
  }

  /**
   * Refuses if another drill is live on the cluster. A sandbox needs no lease, as no one shares it.
   */
  void claimCluster(String runId) {
    if (!loaded.drill().kafka().sandboxed()) {
      lease =
          ClusterLease.claim(
              connect().servers().kafka(), runId, RunLocation.of(directory).clientId());
    }
  }

  Optional<String> leaseFailure() {
    return lease == null ? Optional.empty() : lease.failure();
  }

  void releaseCluster() {
    if (lease != null) {
      lease.close();
      lease = null;
    }
  }

  void stopSandbox() {
    ServerEnvironment connected = environment;
    if (connected != null && !borrowed) {
      connected.close();
    }
  }
}
