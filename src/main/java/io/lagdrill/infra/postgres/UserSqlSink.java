package io.lagdrill.infra.postgres;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.NamedStatement;
import io.lagdrill.drill.RunNames;
import io.lagdrill.drill.message.TopicFormats;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Runs the user's statement once for each message, and writes receipts in the same transaction. If
 * the database rejects a batch for its content, the batch is bisected to find the messages at
 * fault.
 */
final class UserSqlSink implements Sink {
  /**
   * These SQL states mean bad data, a violated constraint, a value too large for an index, or an
   * exception that a trigger raised.
   */
  private static final Pattern CONTENT_ERRORS = Pattern.compile("2[123]...|44000|54000|P0001");

  private static final Logger LOG = Logger.getLogger(UserSqlSink.class.getName());
  private static final int MAX_LOGGED_REJECTIONS = 100;

  private final AtomicLong rejections = new AtomicLong();
  private final NamedStatement statement;
  private final String preamble;
  private final ReceiptTable receipts;
  private final List<String> topics;
  private final List<TopicFormats> formats;
  private volatile @Nullable StatementBinder cachedBinder;

  UserSqlSink(Context context) {
    Drill drill = context.drill();
    RunNames names = context.names();
    String group = context.group();
    statement = NamedStatement.parse(requireNonNull(drill.group(group).sink().statement()));
    // A deferred constraint would fail the commit, and no message could then be blamed.
    preamble = UserSqlSetup.searchPathSql(names) + "; SET CONSTRAINTS ALL IMMEDIATE";
    receipts = new ReceiptTable(names.table(group));
    topics = drill.workload().topicNames();
    formats = topics.stream().map(context.formats()).toList();
  }

  @Override
  public Result write(Connection connection, List<? extends SinkRows.Slice> slices)
      throws SQLException {
    List<SinkMessage> messages = SinkMessage.listOf(slices);
    StatementOutcomes outcomes = new StatementOutcomes(statement.countsRows());
    begin(connection);
    int statements = messages.size();
    if (send(connection, messages, outcomes).isPresent()) {
      connection.rollback();
      begin(connection);
      statements += bisect(connection, messages, outcomes);
    }
    receipts.write(connection, messages, outcomes);
    for (String reason : outcomes.rejected.values()) {
      if (rejections.incrementAndGet() <= MAX_LOGGED_REJECTIONS) {
        LOG.warning("a message was rejected: " + reason);
      }
    }
    return new Result(statements + 1, 0, outcomes.rejected.size());
  }

  private void begin(Connection connection) throws SQLException {
    try (Statement sql = connection.createStatement()) {
      sql.execute(preamble);
    }
  }

  /** Writes every acceptable message, in order, and returns the number of statements sent. */
  private int bisect(Connection connection, List<SinkMessage> messages, StatementOutcomes outcomes)
      throws SQLException {
    Savepoint before = connection.setSavepoint();
    Optional<String> rejection = send(connection, messages, outcomes);
    if (rejection.isPresent()) {
      connection.rollback(before);
    }
    connection.releaseSavepoint(before);
    int half = messages.size() / 2;
    if (rejection.isEmpty() || half == 0) {
      rejection.ifPresent(reason -> outcomes.rejected.put(messages.get(0), reason));
      return messages.size();
    }
    return messages.size()
        + bisect(connection, messages.subList(0, half), outcomes)
        + bisect(connection, messages.subList(half, messages.size()), outcomes);
  }

  /** Sends the messages as one JDBC batch. Returns the error if it is rejected for its content. */
  private Optional<String> send(
      Connection connection, List<SinkMessage> messages, StatementOutcomes outcomes)
      throws SQLException {
    try (PreparedStatement prepared = connection.prepareStatement(statement.sql())) {
      StatementBinder binder = cachedBinder;
      if (binder == null) {
        binder = new StatementBinder(statement, prepared.getParameterMetaData(), topics, formats);
        cachedBinder = binder;
      }
      for (SinkMessage message : messages) {
        binder.bind(prepared, message);
        prepared.addBatch();
      }
      outcomes.addUpdateCounts(messages, prepared.executeBatch());
      return Optional.empty();
    } catch (SQLException e) {
      if (!CONTENT_ERRORS.matcher(String.valueOf(e.getSQLState())).matches()) {
        throw e;
      }
      return Optional.of(DrillException.rootCause(e));
    }
  }
}
