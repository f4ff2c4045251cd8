package io.lagdrill.runtime.drain;

import static java.util.Objects.requireNonNull;

import io.lagdrill.core.error.DrillException;
import io.lagdrill.drill.Drill;
import io.lagdrill.drill.NamedStatement;
import io.lagdrill.drill.RunNames;
import io.lagdrill.infra.postgres.UserSqlSetup;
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
 * The team's own statement, once for each message, and receipts in the same transaction. When the
 * database refuses a batch for its content, halves are tried until the messages at fault are found.
 */
final class SqlSink implements Sink {
  /** Bad data, a broken constraint, a value too large for an index, or a trigger's objection. */
  private static final Pattern FOR_ITS_CONTENT = Pattern.compile("2[123]...|44000|54000|P0001");

  private static final Logger LOG = Logger.getLogger(SqlSink.class.getName());
  private static final int LOGGED = 100;

  private final AtomicLong rejections = new AtomicLong();
  private final NamedStatement statement;
  private final String opening;
  private final ReceiptTable receipts;
  private final List<String> topics;
  private volatile @Nullable StatementBinder parameters;

  SqlSink(Context context) {
    Drill drill = context.drill();
    RunNames names = context.names();
    String group = context.group();
    statement = NamedStatement.parse(requireNonNull(drill.group(group).sink().statement()));
    // A deferred constraint would fail the commit, where no message can be blamed.
    opening = UserSqlSetup.enter(names) + "; SET CONSTRAINTS ALL IMMEDIATE";
    receipts = new ReceiptTable(names.table(group));
    topics = drill.workload().topicNames();
  }

  @Override
  public Written write(Connection connection, WriteBatch batch) throws SQLException {
    List<Delivery> messages = batch.deliveries();
    StatementOutcomes outcomes = new StatementOutcomes(statement.countsRows());
    open(connection);
    int statements = messages.size();
    if (send(connection, messages, outcomes).isPresent()) {
      connection.rollback();
      open(connection);
      statements += sift(connection, messages, outcomes);
    }
    receipts.write(connection, messages, outcomes);
    for (String why : outcomes.rejected.values()) {
      if (rejections.incrementAndGet() <= LOGGED) {
        LOG.warning("a message was rejected: " + why);
      }
    }
    return new Written(statements + 1, 0, outcomes.rejected.size());
  }

  private void open(Connection connection) throws SQLException {
    try (Statement open = connection.createStatement()) {
      open.execute(opening);
    }
  }

  /** Writes what can be written, in order, and gives the number of statements that it took. */
  private int sift(Connection connection, List<Delivery> messages, StatementOutcomes outcomes)
      throws SQLException {
    Savepoint before = connection.setSavepoint();
    Optional<String> refusal = send(connection, messages, outcomes);
    if (refusal.isPresent()) {
      connection.rollback(before);
    }
    connection.releaseSavepoint(before);
    int half = messages.size() / 2;
    if (refusal.isEmpty() || half == 0) {
      refusal.ifPresent(why -> outcomes.rejected.put(messages.get(0), why));
      return messages.size();
    }
    return messages.size()
        + sift(connection, messages.subList(0, half), outcomes)
        + sift(connection, messages.subList(half, messages.size()), outcomes);
  }

  /** Why they were refused for their content, if they were. */
  private Optional<String> send(
      Connection connection, List<Delivery> messages, StatementOutcomes outcomes)
      throws SQLException {
    try (PreparedStatement prepared = connection.prepareStatement(statement.sql())) {
      StatementBinder known = parameters;
      if (known == null) {
        known = new StatementBinder(statement, prepared.getParameterMetaData(), topics);
        parameters = known;
      }
      for (Delivery message : messages) {
        known.bind(prepared, message);
        prepared.addBatch();
      }
      outcomes.note(messages, prepared.executeBatch());
      return Optional.empty();
    } catch (SQLException e) {
      if (!FOR_ITS_CONTENT.matcher(String.valueOf(e.getSQLState())).matches()) {
        throw e;
      }
      return Optional.of(DrillException.rootCause(e));
    }
  }
}
