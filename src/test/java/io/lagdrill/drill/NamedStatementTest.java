package io.lagdrill.drill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamedStatementTest {
  @Test
  void namesBecomePlaceholdersInOrder() {
    NamedStatement statement =
        NamedStatement.parse("insert into t values (:id, :customer.id::int, :größe, :id);\n");

    assertThat(statement.sql()).isEqualTo("insert into t values (?, ?::int, ?, ?)");
    assertThat(statement.parameters()).containsExactly("id", "customer.id", "größe", "id");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"':a;?'", "E'\\':a'", "\":a\"", "$$ :a; $$", "$x$ $$ :a $x$", "'it''s :a'"})
  void quotedTextIsLeftAlone(String quoted) {
    NamedStatement statement = NamedStatement.parse("select " + quoted + ", :b");

    assertThat(statement.sql()).isEqualTo("select " + quoted + ", ?");
    assertThat(statement.parameters()).containsExactly("b");
  }

  @Test
  void commentsHoldNoParametersAndJsonOperatorsSurvive() {
    NamedStatement statement = NamedStatement.parse("-- :a; it's\nselect /* :b */ :c::jsonb ? 'k'");

    assertThat(statement.parameters()).containsExactly("c");
    assertThat(statement.sql()).endsWith("?::jsonb ?? 'k'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"commit", "insert into t values (1); commit", "truncate t", ""})
  void whatCouldEndTheTransactionIsRefused(String text) {
    assertThatThrownBy(() -> NamedStatement.parse(text)).hasMessageContaining("takes one INSERT");
  }

  @Test
  void aFieldCanHaveTheNameOfAPartOfTheRecord() {
    assertThat(NamedStatement.fieldOf("key")).isEmpty();
    assertThat(NamedStatement.fieldOf("value.key")).containsExactly("key");
    assertThat(NamedStatement.fieldOf("items.0.sku")).containsExactly("items", "0", "sku");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          INSERT INTO t VALUES (:id) ON CONFLICT DO NOTHING                | true
          WITH v AS (SELECT :id) INSERT INTO t TABLE v                     | true
          WITH gone AS (DELETE FROM t RETURNING *) INSERT INTO u TABLE gone | false
          WITH v AS (SELECT :id) SELECT store(v) FROM v                    | false
          CALL store(:id)                                                  | false
          """)
  void knowsWhetherPostgresCountsAllThatItChanged(String statement, boolean counted) {
    assertThat(NamedStatement.parse(statement).countsRows()).isEqualTo(counted);
  }
}
