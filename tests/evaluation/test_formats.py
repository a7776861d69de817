"""Published formats are recognised, and their other files are found. The contents are made up."""

import pytest

from mpvsm_db import SourceError
from mpvsm_db.evaluation import RatedPair, read_judgements, words_needed
from mpvsm_db.evaluation.judgements import LabelledUse, Use

WIC = "row\tV\t0-2\tRow home .\tThey all rowed\n"


def test_scws_has_no_quoting(write):
    line = '1\tOak\tn\tfell\tv\t" an <b> Oak </b> grew\twe <b> felled </b> it\t2.5\t2\t3\n'
    [judged] = read_judgements(write("any", line))
    oak, fell = Use("Oak", '" an', "Oak", "grew"), Use("fell", "we", "felled", "it")
    assert (judged.kind, judged.items) == ("pairs in context", [RatedPair(oak, fell, 2.5, (2, 3))])


def test_usim_pairs_its_lines(write):
    first, second = "a dim lamp\t1\t1.5\tdim.a 1\n", "dimmer pupils\t0\t1.5\tdim.a 2\n"
    [judged] = read_judgements(write("any", first + second))
    uses = Use("dim", "a", "dim", "lamp"), Use("dim", "", "dimmer", "pupils")
    assert (judged.kind, judged.items) == ("usage similarity", [RatedPair(*uses, 1.5)])
    with pytest.raises(SourceError, match="Row 3"):
        read_judgements(write("any", first + second + first))


def test_wic_never_trains_on_a_pair_that_it_scores(write, tmp_path):
    write("train.data.txt", WIC + WIC.replace("home", "back"))
    write("train.gold.txt", "T\nF\n")
    write("dev.data.txt", WIC)
    gold = write("dev.gold.txt", "T\n")
    write("README.txt", "About the set")
    dev, train = read_judgements(tmp_path)
    assert read_judgements(gold) == [dev]
    assert [(p.a.marked, p.rating) for p in dev.items] == [("<b>Row</b> home .", 1)]
    assert [(p.a.marked, p.rating) for p in dev.training] == [("<b>Row</b> back .", 0)]
    assert not train.training
    assert "no accuracy" in train.remarks[0]


def test_labels_must_exist_and_match(write):
    data = write("dev.data.txt", WIC)
    with pytest.raises(SourceError, match=r"dev\.gold\.txt"):
        read_judgements(data)
    write("dev.gold.txt", "T\nF\n")
    with pytest.raises(SourceError, match="2 labels for 1 items"):
        read_judgements(data)


def test_lexsub_asks_for_the_lemma_and_keeps_every_gold_item(write):
    text = "tap.n.v\t1\t2\tthe café taps leak\ntap.n\t2\t0\ttap inn\ntap.n\t3\t0\ttap\n"
    sentences = write("all", text, "latin-1")
    gold = write("gold", "\ntap.n.v 1 :: Faucet 3;water valve 1;\ntap.n 2 :: pn 2;\n")
    [judged] = read_judgements(sentences, gold)
    assert judged.items[0].use == Use("tap", "the café", "taps", "leak")
    assert [item.substitutes for item in judged.items] == [{"faucet", "water valve"}, set()]
    assert "2 of the 3" in judged.remarks[0]
    assert words_needed(gold) == ["tap"]


def test_each_part_of_coarsewsd_gathers_its_words(write, tmp_path):
    for name in ("mole/test", "seal/test", "seal/train"):
        write(f"wsd/{name}.data.txt", f"1\ta {name[:4]} dug\u2028in\n")
        write(f"wsd/{name}.gold.txt", "4")
    write("wsd/mole/classes_map.txt", "{}")
    test, train = read_judgements(tmp_path / "wsd")
    assert (test.name, test.words()) == ("wsd/test.data.txt", ["mole", "seal"])
    assert train.items == [LabelledUse(Use("seal", "a", "seal", "dug\u2028in"), "4")]


def test_lee_reads_above_the_diagonal(write):
    texts = [f"{name} had £5 and" + " walked on" * 6 for name in ("Al", "Bo", "Cy")]
    documents = write("documents", "\n".join(texts), "latin-1")
    matrix = write("matrix", "1\t0.2\t0.3\n0\t1\t0.4\n0\t0\t1\n")
    [judged] = read_judgements(documents, matrix)
    assert [(p.a[:2], p.b[:2], p.rating) for p in judged.items] == [
        ("Al", "Bo", 0.2),
        ("Al", "Cy", 0.3),
        ("Bo", "Cy", 0.4),
    ]


def test_sts_has_no_quoting_and_names_a_faulty_line(write):
    line = 'news\tx\t2015\t0001\t2.5\t"It rains\tIt pours\tsource\n'
    assert read_judgements(write("any", line))[0].items == [RatedPair('"It rains', "It pours", 2.5)]
    with pytest.raises(SourceError, match="line 3 of"):
        read_judgements(write("any", f"{line}\n{line.replace('2.5', 'nan')}"))


def test_wordsim_takes_its_raters_from_its_parts(write):
    write("set1.csv", "elm,oak,2,1,3\n")
    write("set2.csv", "fog,tax,1,0,2\n")
    [judged] = read_judgements(write("combined.csv", "elm,oak,2\nfog,tax,1\n"))
    assert [pair.raters for pair in judged.items] == [(1, 3), (0, 2)]


def test_files_of_one_name_stay_apart(write):
    paths = [write(f"{folder}/x/pairs", "elm,oak,2\n") for folder in "ab"]
    assert [judged.name for judged in read_judgements(*paths)] == list(map(str, paths))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SourceError, match="absent"):
        read_judgements(tmp_path / "absent")
