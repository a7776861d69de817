"""The functions answer alike for any caller, in any session and in any plan."""

import secrets

import psycopg
import pytest

from tests.sql.calls import (
    ARGUMENTS,
    CALLS,
    DATED_FUNCTIONS,
    MODEL_CALLS,
    SPARSE_CALLS,
    WIKI_CALLS,
    WRITING_FUNCTIONS,
    answer,
    calls_for,
    has_answer,
)
from tests.sql.methods import dense_only, every_method

TEXT_TABLES = [
    "documents",
    "passages",
    "occurrences",
    "wiki_pages",
    "wiki_links",
    "wiki_categories",
]


@pytest.fixture
def become_reader(foreign):
    """A function that turns the session into a stranger's, who may read all but some tables."""
    role, execute = f"mpvsm_test_{secrets.token_hex(6)}", foreign.connection.execute

    def become(but=()):
        execute(f"CREATE ROLE {role}; GRANT USAGE ON SCHEMA mpvsm, mpvsm_store TO {role}")
        execute(f'GRANT USAGE ON SCHEMA "Add ons" TO {role}')
        execute(f"GRANT EXECUTE ON ALL ROUTINES IN SCHEMA mpvsm, mpvsm_store TO {role}")
        # Rights on the parents must do: each build makes new partitions.
        for schema, name in foreign.rows(
            "SELECT relnamespace::regnamespace::text, relname FROM pg_class"
            " WHERE relnamespace::regnamespace::text IN ('mpvsm', 'mpvsm_store')"
            " AND relkind IN ('r', 'p', 'v') AND NOT relispartition"
        ):
            if schema == "mpvsm" or name not in but:
                execute(f"GRANT SELECT ON {schema}.{name} TO {role}")
        execute(f"SET ROLE {role}; SET search_path = ''; SET transaction_read_only = on")
        execute("DISCARD PLANS")

    with foreign.connection.transaction(force_rollback=True):
        yield become


@dense_only
def test_every_public_function_is_called_here(foreign):
    public = foreign.column(
        "SELECT proname FROM pg_proc WHERE pronamespace = 'mpvsm'::regnamespace"
    )
    called = {call.partition("(")[0] for call in CALLS + SPARSE_CALLS + WIKI_CALLS}
    assert set(public) == called | WRITING_FUNCTIONS | DATED_FUNCTIONS


@every_method
def test_a_reader_with_no_search_path_gets_the_owners_answers(
    foreign, method, calls, become_reader
):
    views = foreign.column("SELECT viewname FROM pg_views WHERE schemaname = 'mpvsm'")

    def everything():
        return {call: answer(foreign, call) for call in calls} | {
            view: foreign.value(f"SELECT count(*) FROM mpvsm.{view}") for view in views
        }

    expected = everything()
    answered = [expected[call] for call in calls if has_answer(call, method)]
    assert all(rows and rows[0][0] is not None for rows in answered)
    become_reader()
    assert everything() == expected


def test_the_model_can_be_granted_without_the_text(foreign, method, become_reader):
    calls = calls_for(method, MODEL_CALLS)
    expected = {call: answer(foreign, call) for call in calls}
    become_reader(but=TEXT_TABLES)
    assert {call: answer(foreign, call) for call in calls} == expected
    for view in ("models", "words", "word_senses", "sense_synonyms", "ambiguous_words"):
        assert foreign.rows(f"SELECT * FROM mpvsm.{view} LIMIT 1")
    assert foreign.call("lookup", "cranx")[0].suggestions == ["crane"]
    for closed in (
        "concordance('crane')",
        "occurrences('crane')",
        "document_text('1')",
        "documents",
    ):
        with pytest.raises(psycopg.errors.InsufficientPrivilege), foreign.connection.transaction():
            foreign.rows(f"SELECT * FROM mpvsm.{closed}")


def store_arguments(db, collations):
    columns = [
        f"%s::text COLLATE {collations[i % len(collations)]} AS {name}"
        for i, name in enumerate(ARGUMENTS)
    ]
    query = f"CREATE TABLE public.arguments AS SELECT {', '.join(columns)}"
    psycopg.ClientCursor(db.connection).execute(query, list(ARGUMENTS.values()))


@pytest.mark.parametrize(
    "collations",
    [['"POSIX"'], ["caseless"], ['"POSIX"', '"C"', '"tr-x-icu"', "caseless"]],
    ids=["one", "nondeterministic", "conflicting"],
)
def test_arguments_may_come_from_columns_of_any_collation(foreign, calls, collations):
    if not foreign.rows("SELECT oid FROM pg_collation WHERE collname = 'tr-x-icu'"):
        pytest.skip("The server has no ICU.")
    with foreign.connection.transaction(force_rollback=True):
        foreign.connection.execute(
            "CREATE COLLATION caseless"
            " (provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
        )
        store_arguments(foreign, collations)
        failures = {}
        for call in calls:
            try:
                with foreign.connection.transaction():
                    rows = foreign.rows(f"SELECT f.* FROM arguments, mpvsm.{call} f")
                if rows != answer(foreign, call):
                    failures[call] = "another answer"
            except psycopg.Error as error:
                failures[call] = f"{error.diag.message_primary}: {error.diag.context}"
        assert not failures, "\n".join(f"{call}: {why}" for call, why in failures.items())


def test_functions_run_in_parallel_workers(foreign, calls):
    expected = {call: answer(foreign, call, model="raw") for call in calls}
    recent = foreign.connection.info.server_version >= 160000
    with foreign.connection.transaction(force_rollback=True):
        store_arguments(foreign, ['"default"'])
        foreign.connection.execute(
            f"SET {'debug_parallel_query' if recent else 'force_parallel_mode'} = on;"
            "SET mpvsm.model = 'raw'; UPDATE arguments SET model = NULL"
        )
        for call in calls:
            query = f"SELECT f.* FROM arguments, mpvsm.{call} f"
            assert foreign.column(f"EXPLAIN {query}")[0].startswith("Gather"), call
            assert foreign.rows(query) == expected[call], call


@every_method
def test_decisions_about_synonyms_hold_for_any_caller(foreign, become_reader):
    calls = [call for call in CALLS if call.startswith(("near_syn", "senses", "expand_query"))]
    store_arguments(foreign, ['"POSIX"', '"C"', '"default"'])
    foreign.rows("SELECT mpvsm.block_synonym(a, b, NULL, model) FROM arguments")
    foreign.call("approve_synonym", "CRANE", "Grus", foreign.call("senses", "crane")[0].sense_id)
    foreign.call("approve_synonym", "CRANE", "IBIS")
    foreign.connection.execute(
        "GRANT SELECT ON arguments TO PUBLIC; GRANT USAGE ON SCHEMA public TO PUBLIC"
    )
    become_reader(but=TEXT_TABLES)
    for call in calls:
        rows = foreign.rows(f"SELECT f.* FROM public.arguments, mpvsm.{call} f")
        assert rows == answer(foreign, call), call
        assert ("'ibi" in str(rows)) != ("measure" in call), call
        assert "'heron'" not in str(rows) or not call.startswith("near_syn"), call
