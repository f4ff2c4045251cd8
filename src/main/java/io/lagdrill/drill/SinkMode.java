package io.lagdrill.drill;

import java.util.Locale;

/**
 * The way in which a group writes its messages. Each constant names the class in {@code
 * infra.postgres} that does the writing, and declares all that other packages need to know about
 * it.
 */
public enum SinkMode {
  ROW("InsertSink", Storage.KEYED_TABLE, Batching.ONE_MESSAGE, Statements.PER_MESSAGE),
  BATCH("InsertSink", Storage.KEYED_TABLE, Batching.CONFIGURED, Statements.PER_MESSAGE),
  COPY("CopySink", Storage.UNKEYED_TABLE, Batching.BULK, Statements.PER_TRANSACTION),
  SQL("UserSqlSink", Storage.USER_TABLES, Batching.CONFIGURED, Statements.PER_MESSAGE),
  NONE("", Storage.NOWHERE, Batching.BULK, Statements.PER_TRANSACTION);

  /** The place where the messages are stored. */
  public enum Storage {
    /** The sink writes lagdrill's own table, with a primary key on each message's identity. */
    KEYED_TABLE,
    /** The sink writes lagdrill's own table, without an index. */
    UNKEYED_TABLE,
    /**
     * The sink writes the tables of the drill's {@code setup}. lagdrill adds a table of receipts
     * for the audit.
     */
    USER_TABLES,
    /** The messages are verified and then dropped. */
    NOWHERE
  }

  /** The number of messages that one transaction holds. */
  public enum Batching {
    ONE_MESSAGE,
    /** A transaction holds as many as {@code sink.batch} says. */
    CONFIGURED,
    /**
     * A transaction holds as many as is fastest. Such a sink does not stand for an ordinary
     * consumer.
     */
    BULK
  }

  /** The number of statements that the database counts for the writes of one transaction. */
  public enum Statements {
    PER_MESSAGE,
    PER_TRANSACTION
  }

  private final String sinkClass;
  private final Storage storage;
  private final Batching batching;
  private final Statements statements;

  SinkMode(String sinkClass, Storage storage, Batching batching, Statements statements) {
    this.sinkClass = sinkClass;
    this.storage = storage;
    this.batching = batching;
    this.statements = statements;
  }

  /** Returns the word for this mode in a drill file. */
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Returns the simple name of the class that writes. It is empty if nothing is stored. */
  public String sinkClass() {
    return sinkClass;
  }

  public Storage storage() {
    return storage;
  }

  public Batching batching() {
    return batching;
  }

  public boolean writesToDatabase() {
    return storage != Storage.NOWHERE;
  }

  public boolean runsUserSql() {
    return storage == Storage.USER_TABLES;
  }

  public boolean hasBuiltInTable() {
    return writesToDatabase() && !runsUserSql();
  }

  public boolean sendsStatementPerMessage() {
    return statements == Statements.PER_MESSAGE;
  }

  /** Returns whether {@code ctl set} may change a running group from this mode to another. */
  public boolean canSwitchTo(SinkMode other) {
    return storage == Storage.KEYED_TABLE
        && other.storage == storage
        && other.sinkClass.equals(sinkClass);
  }
}
