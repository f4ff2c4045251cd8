package io.lagdrill.workflow.run;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lagdrill.core.DaemonThreads;
import io.lagdrill.core.Json;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.Secret;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Logger;

/** Posts messages to a webhook in Slack's format. A post that fails does not affect the drill. */
public final class WebhookNotifier {
  private static final Logger LOG = Logger.getLogger(WebhookNotifier.class.getName());
  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final int MAX_QUEUED = 20;

  private final Drill drill;
  private final AtomicInteger waiting = new AtomicInteger();
  private CompletableFuture<?> last = CompletableFuture.completedFuture(null);

  WebhookNotifier(Drill drill) {
    this.drill = drill;
  }

  /** Queues a post. Posts are sent one at a time, in order. */
  synchronized void post(String text) {
    Secret webhook = drill.webhook();
    if (webhook != null && waiting.get() < MAX_QUEUED) {
      waiting.incrementAndGet();
      // Slack reads these three as markup, with which a name could page a whole channel.
      String plain =
          (drill.name() + ": " + text)
              .replace("&", "&amp;")
              .replace("<", "&lt;")
              .replace(">", "&gt;");
      last =
          last.thenRunAsync(
                  () -> send(webhook, plain), DaemonThreads.oneForEachTask("lagdrill-webhook"))
              .handle((sent, error) -> waiting.decrementAndGet());
    }
  }

  private static void send(Secret webhook, String text) {
    try {
      HttpRequest request =
          HttpRequest.newBuilder(URI.create(webhook.reveal()))
              .timeout(TIMEOUT)
              .version(HttpClient.Version.HTTP_1_1)
              .header("Content-Type", "application/json")
              .POST(HttpRequest.BodyPublishers.ofString(Json.write(Map.of("text", text))))
              .build();
      int status =
          HttpClient.newHttpClient()
              .send(request, HttpResponse.BodyHandlers.discarding())
              .statusCode();
      if (status >= 300) {
        LOG.warning("the webhook answered " + status);
      }
    } catch (IOException | IllegalArgumentException | InterruptedException e) {
      // The message may quote the URL, which is the secret.
      LOG.warning("the webhook could not be reached: " + e.getClass().getSimpleName());
    }
  }

  /** Waits briefly for the queued posts to be sent. */
  synchronized void flush() {
    last.thenApply(done -> true).completeOnTimeout(false, TIMEOUT.toMillis(), MILLISECONDS).join();
  }
}
