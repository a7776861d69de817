import codecs
import gzip
import pickle
from contextlib import suppress
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mpvsm_db.loaders.wikipedia import sql_dump as reader

from mpvsm_db.errors import SourceError
from mpvsm_db.loaders import plan_parts
from tests.sql_dumps import CLOSING_LINE, sql_dump

COLUMNS = "pl_from pl_namespace pl_title"
LINKS = [(number, 0, f"It's_{number}") for number in range(1, 8)]
EXPECTED = [(number, 0, f"It's {number}") for number in range(1, 8)]
DUMP = sql_dump("pagelinks", COLUMNS, LINKS)


def rows_of(path, columns=COLUMNS):
    rows = []
    for part in plan_parts([path]):
        values = pickle.loads(pickle.dumps(part)).columns()
        rows += zip(*(values[name] for name in columns.split()), strict=True)
    return rows


TRICKY = st.lists(
    st.sampled_from(["'", "\\", "),(", ");", ",", '"', "NULL", "é", "語", "--", "_", "a", "''"])
).map("".join)
ROWS = st.fixed_dictionaries(
    {
        "cl_from": st.integers(0, 2**32),
        "cl_to": TRICKY.filter(lambda title: len(title) < 256),
        "cl_target_id": st.none() | st.integers(0, 2**50),
        "cl_sortkey": st.binary() | TRICKY.map(lambda text: f"{text}\nINSERT INTO"),
        "cl_random": st.floats(allow_nan=False, allow_infinity=False),
    }
)


@given(
    rows=st.lists(ROWS, max_size=12),
    order=st.permutations(["cl_from", "cl_to", "cl_target_id", "cl_sortkey", "cl_random"]),
    per_insert=st.integers(1, 5),
    row_lines=st.booleans(),
    pack=st.sampled_from([bytes, gzip.compress]),
    part_bytes=st.integers(8, 2000),
)
def test_rows_come_back_however_they_are_written_and_divided(
    tmp_path_factory, rows, order, per_insert, row_lines, pack, part_bytes
):
    values = [[row[name] for name in order] for row in rows]
    dump = sql_dump(
        "categorylinks", " ".join(order), values, per_insert=per_insert, row_lines=row_lines
    )
    path = tmp_path_factory.getbasetemp() / "property.sql"
    path.write_bytes(pack(dump))
    with patch.object(reader, "PART_BYTES", part_bytes):
        assert rows_of(path, "cl_from cl_to cl_target_id") == [
            (row["cl_from"], row["cl_to"].replace("_", " "), row["cl_target_id"]) for row in rows
        ]


@given(
    cut=st.integers(DUMP.index(b"INSERT"), len(DUMP)), pack=st.sampled_from([bytes, gzip.compress])
)
def test_a_cut_dump_is_refused_or_gives_only_whole_statements(tmp_path_factory, cut, pack):
    path = tmp_path_factory.getbasetemp() / "cut.sql"
    path.write_bytes(pack(DUMP[:cut]))
    with suppress(SourceError):
        assert (
            rows_of(path)
            == EXPECTED[: 3 * DUMP[:cut].count(b");\n") + 3 * (DUMP[cut - 2 : cut] == b");")]
        )


@given(
    at=st.integers(DUMP.index(b"(4,"), DUMP.index(b",(5,") - 1),
    damage=st.binary(max_size=3) | TRICKY.map(str.encode),
)
def test_damage_to_one_row_is_refused_or_spares_the_others(tmp_path_factory, at, damage):
    path = tmp_path_factory.getbasetemp() / "damaged.sql"
    path.write_bytes(DUMP[:at] + damage + DUMP[at + 1 :])
    with suppress(SourceError):
        rows = rows_of(path)
        assert rows[:3] + rows[-3:] == EXPECTED[:3] + EXPECTED[-3:]


@pytest.mark.parametrize(
    "dump",
    [
        DUMP.replace(b"\n", b"\r\n"),
        codecs.BOM_UTF8 + DUMP,
        DUMP.replace(b"\\'", b"''"),
        DUMP.replace(b",'It", b",_binary 'It"),
        DUMP.replace(b"'It\\'s_1'", b"0x" + b"It's_1".hex().encode()),
        DUMP.replace(b"VALUES", b"(`pl_from`, `pl_namespace`, `pl_title`) VALUES"),
        DUMP.replace(b"\n\nINSERT", b"\nLOCK TABLES `pagelinks` WRITE;\nINSERT"),
        DUMP.replace(b"\n", b" \n"),
        DUMP.rstrip(),
        DUMP.replace(b"INSERT", b"  INSERT"),
    ],
    ids=["crlf", "bom", "quotes", "binary", "hex", "names", "lock", "spaces", "end", "indent"],
)
def test_other_ways_of_writing_a_dump(write, dump):
    assert rows_of(write("any name", dump)) == EXPECTED


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_dump_cut_anywhere_is_named_as_such(write, caplog, pack):
    for length in range(DUMP.index(b"\n) ENGINE") + 2, DUMP.index(CLOSING_LINE)):
        path = write("cut.sql", pack(DUMP[:length]))
        if DUMP[:length].rstrip().endswith(b");"):
            caplog.clear()
            assert rows_of(path) == EXPECTED[: DUMP[:length].count(b"It")]
            assert "may be cut short" in caplog.text
        else:
            with pytest.raises(SourceError, match=r"cut\.sql is cut short"):
                rows_of(path)


def test_a_cut_gzip_file_is_named_as_such(write):
    with pytest.raises(SourceError, match=r"a\.sql\.gz is cut short"):
        rows_of(write("a.sql.gz", gzip.compress(DUMP)[:-20]))


@pytest.mark.parametrize(
    "dump",
    [
        DUMP.replace(b"(4,0,", b"(4,"),
        DUMP.replace(b"(4,0,", b"(four,0,"),
        DUMP.replace(b"(4,0,", b"(" + b"9" * 30 + b",0,"),
        DUMP.replace(b"s_4'", b"s_4"),
        DUMP.replace(b"s_4", b"s" * 300),
        DUMP + sql_dump("redirect", "rd_from rd_namespace rd_title", LINKS),
    ],
    ids=["short row", "word", "huge id", "open string", "long title", "two tables"],
)
def test_damage_is_never_skipped(write, dump):
    with pytest.raises(SourceError, match=r"a\.sql is damaged, or holds more than one table"):
        rows_of(write("a.sql", dump))


@pytest.mark.parametrize(("table", "columns"), [("langlinks", "ll_from"), ("page", "id url")])
def test_other_tables_are_refused_with_those_that_are_read(write, table, columns):
    with pytest.raises(SourceError, match=r"(?s)a SQL dump, but not.*categorylinks"):
        plan_parts([write("a", sql_dump(table, columns, []))])
