import pytest

from benchmarks import judgements
from benchmarks.judgements import JudgementError, LabelledUse, RatedPair, Use


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (judgements.read_ws353, "One,Two,Mean\r\nkettle,teapot,7.5\r\n"),
        (judgements.read_men, "kettle teapot 7.500\n"),
        (judgements.read_men, "kettle-n teapot-n 7.500\n\n"),
        (judgements.read_simlex, "a\tb\tPOS\tscore\tother\nkettle\tteapot\tN\t7.5\t1.0"),
    ],
)
def test_word_pairs(write, read, text):
    assert read(write("pairs", text)) == [RatedPair("kettle", "teapot", 7.5)]


def test_men_dev_pairs_are_removed_though_inflected_in_the_whole_set():
    rest = [RatedPair("swan", "pond", 9), RatedPair("swam", "ponds", 4)]
    whole = [*rest, RatedPair("swimming", "ponds", 9), RatedPair("oar", "boat", 9)]
    dev = [RatedPair("oar", "boat", 9), RatedPair("swim", "pond", 9)]
    assert judgements.men_without(whole, dev) == rest


def test_men_dev_must_be_part_of_the_whole_set():
    with pytest.raises(JudgementError, match="rated 3"):
        judgements.men_without([RatedPair("oar", "boat", 9)], [RatedPair("oar", "cake", 3)])


def test_scws_has_no_quoting(write):
    line = '1\tOak\tn\tfell\tv\t" an <b> Oak </b> grew\twe <b> felled </b> it\t2.5\t2\t3\n'
    [pair] = judgements.read_scws(write("ratings", line))
    assert pair == RatedPair(
        Use("Oak", '" an', "Oak", "grew"), Use("fell", "we", "felled", "it"), 2.5
    )


def test_wic_marks_each_target_by_its_place(write):
    data = write("data", "row\tV\t0-2\tRow home .\tThey all rowed\n" * 2)
    same, different = judgements.read_wic(data, write("gold", "T\nF\n"))
    assert (same.a.marked, same.b.marked) == ("<b>Row</b> home .", "They all <b>rowed</b>")
    assert (same.rating, different.rating) == (1, 0)


def test_lexsub_asks_for_the_lemma_and_keeps_every_gold_item(write):
    sentences = "tap.n.v\t1\t2\tthe café taps leak\ntap.n\t2\t0\ttap inn\ntap.n\t3\t0\ttap\n"
    gold = "\ntap.n.v 1 :: Faucet 3;water valve 1;\ntap.n 2 :: pn 2;\n"
    first, second = judgements.read_lexsub(write("all", sentences, "latin-1"), write("gold", gold))
    assert first.use == Use("tap", "the café", "taps", "leak")
    assert first.substitutes == {"faucet", "water valve"}
    assert second.substitutes == set()


def test_coarsewsd_reads_one_split_of_each_word(write, tmp_path):
    write("mole/test.data.txt", "1\ta mole dug\u2028in\n")
    write("mole/test.gold.txt", "4")
    write("seal/train.data.txt", "0\tseal\n")
    assert judgements.read_coarsewsd(tmp_path, "test") == {
        "mole": [LabelledUse(Use("mole", "a", "mole", "dug\u2028in"), "4")]
    }


def test_labels_must_match_items(write):
    with pytest.raises(JudgementError, match="2 labels for 1 items"):
        judgements.read_wic(write("data", "row\tV\t0-0\trow\trow\n"), write("gold", "T\nF\n"))


@pytest.mark.parametrize(
    ("text", "message"), [("oar boat 9\noar boat\n", "line 2 of"), ("\n", "no judgements")]
)
def test_no_row_is_dropped_silently(write, text, message):
    with pytest.raises(JudgementError, match=message):
        judgements.read_men(write("pairs", text))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(JudgementError, match="absent"):
        judgements.read_men(tmp_path / "absent")
