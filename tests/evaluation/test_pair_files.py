"""Tables of rated pairs, as people save them."""

import pytest

from mpvsm_db import SourceError
from mpvsm_db.evaluation import RatedPair, read_judgements

ROWS = [("kettle", "pot", 7.5), ("oar", "boat", 6), ("fog", "tax", 0.25), ("elm", "oak", 8.5)]
PAIRS = [RatedPair(*row) for row in ROWS]


def table(form, above=""):
    rows = (
        form.format(a=a, b=b, x=x, n=n, comma=str(x).replace(".", ","))
        for n, (a, b, x) in enumerate(ROWS)
    )
    return above + "".join(rows)


@pytest.fixture
def read(write):
    return lambda text, **options: read_judgements(write("pairs.csv", text), **options)[0]


@pytest.mark.parametrize(
    "text",
    [
        table("{a},{b},{x}\r\n", "\ufeffWord 1,Word 2,Human (mean)\r\n"),
        table("{a}\t{b}\t{x}\r"),
        table('"{a}", "{b}", "{comma}"\n,,\n\n'),
        table("{a};{b};{comma}  \n", "WORD1;WORD2;SCORE\n"),
        table("{a}-n   {b}-v {x}\n"),
        table("{a}:{b}:{x}:n:n\n"),
        table("{a}\t{b}\tV\t{x}\tNONE\n"),
        table("{n},{a},{b},{x}\n", ",word1,word2,similarity\n"),
        table("{n},{a},{b},{x}\n"),
        table("{n}\t{a}\t{b}\t{x}\n", "#\tw1\tw2\tsim\n"),
        table("{x},{a},note {n},{b},3\n", "score,word1,note,word2,sd\n"),
        table("{a}\t{b}\t{x}\t3\n", "# Word 1\tWord 2\tmean\tsd\n"),
        table("| {a} | {b} | {x} |\n", "```\n| w1 | w2 | score |\n|---|---|--:|\n"),
    ],
)
def test_every_form_gives_the_same_pairs(read, text):
    judged = read(text)
    assert (judged.kind, judged.items, judged.remarks) == ("word pairs", PAIRS, [])


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        (table("{a},{b},{x}\n", "Our ratings of 2020\n\nword1,word2,score\n"), "took line 1 for"),
        (table("{a}\t{b}\t{x}\n", "# made up\n# by us\n"), "took lines 1, 2 for"),
        (table("{a},{b},{x}\n", "left,right,alike\n"), "took line 1 for the heading"),
        (table("{n},{a},{b},{x}\n", ",w1,w2,score\n") + "4,,,\n", "left out line 6"),
    ],
)
def test_lines_that_are_not_pairs_are_named(read, text, remark):
    judged = read(text)
    assert judged.items == PAIRS
    assert [each[: len(remark)] for each in judged.remarks] == [remark]


@pytest.mark.parametrize("heading", ["", "word1,word2,score\n"])
@pytest.mark.parametrize("bad", ["ash,yew,\n", "ash,yew,NaN\n", "ash,yew,#DIV/0!\n"])
def test_a_faulty_first_row_is_not_taken_for_a_heading(read, heading, bad):
    text, line = table("{a},{b},{x}\n", heading + bad), 2 if heading else 1
    with pytest.raises(SourceError, match=f"(?s)Line {line} .* column 3.*--skip-bad-rows"):
        read(text)
    judged = read(text, skip_bad_rows=True)
    assert judged.items == PAIRS
    assert f"left out line {line}" in judged.remarks[0]


@pytest.mark.parametrize(
    ("text", "message", "options"),
    [
        (
            table("{a},{b},9,{x}\n", "w1,w2,spring,autumn\n"),
            r"3 \('spring'\), 4 \('autumn'\).\nGive --score-column",
            {"score_columns": "Autumn"},
        ),
        (
            table("p{n},{a},{b},{x}\n"),
            r"1 \('p0'\), 2 \('kettle'\), 3 \('pot'\).\nGive --word-column",
            {"word_columns": [2, "3"]},
        ),
    ],
)
def test_columns_in_doubt_are_named_with_the_option_that_settles_it(read, text, message, options):
    with pytest.raises(SourceError, match=message):
        read(text)
    assert read(text, **options).items == PAIRS


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (table("{a},{b},{comma}\n", "w1,w2,score\n"), {}, "any of columns 3"),
        (table("{a};{b};{x}\n") + "ash;yew;1,234\n", {}, "line 5 .* 1,234"),
        (table("{a},{b},{x}\n") + "Total,,22.25\n", {}, "Line 5 .* no word"),
        (table("{a},{b},{x}\n"), {"score_columns": ["mean"]}, "no column 'mean'"),
        (table("{a},{b},{x}\n"), {"word_columns": [1, 1]}, "twice"),
        (table("{a},{b},{x}\n"), {"encoding": "klingon"}, "no encoding"),
        (table("{a},{b}\n"), {}, "Found no judgements"),
        (" \n", {}, "empty"),
    ],
)
def test_refusals(read, text, options, message):
    with pytest.raises(SourceError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("w1,w2,Human (mean),1,2,3\nelm,oak,2.33,1,2,4\nfog,tax,1.5,1,,2\n", {}),
        ("w1,w2,rater1,rater2,rater3\nelm,oak,1,2,4\nfog,tax,1,n/a,2\n", {}),
        ("elm,oak,1,2,4\nfog,tax,1,,2\n", {"score_columns": [3, 4, 5]}),
    ],
)
def test_raters(read, text, options):
    pairs = read(text, **options).items
    assert [pair.raters for pair in pairs] == [(1, 2, 4), (1, 2)]
    assert [round(pair.rating, 2) for pair in pairs] == [2.33, 1.5]


def test_words_stay_whole(read):
    judged = read("Rated in 2020\nice cream\tvitamin-a\t1\n#tag\t1984\t2\nnull\tC#\t3\n")
    assert judged.words() == ["#tag", "1984", "c#", "ice cream", "null", "vitamin-a"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_are_named_not_guessed(write, encoding):
    path = write("pairs.txt", "café\ttea\t5\n", encoding)
    with pytest.raises(SourceError, match="--encoding"):
        read_judgements(path)
    assert read_judgements(path, encoding=encoding)[0].items == [RatedPair("café", "tea", 5)]


def test_a_table_of_sentences_is_text_pairs(read):
    assert read('"We rowed, then we swam",They sailed away,2\n').kind == "text pairs"
