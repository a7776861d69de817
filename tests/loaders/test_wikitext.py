import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mpvsm_db.loaders.wikipedia.site import Site
from mpvsm_db.loaders.wikipedia.wikitext import clean

ENGLISH = Site()
GERMAN = Site({**ENGLISH.namespaces, "datei": 6, "kategorie": 14})


def text_of(wikitext, site=ENGLISH):
    return clean(wikitext, site).text


def links_of(wikitext, site=ENGLISH):
    text, links, _ = clean(wikitext, site)
    return [(text[start:end], target) for start, end, target in links]


@pytest.mark.parametrize(
    ("wikitext", "text"),
    [
        ("The lake is {{convert|12|km|mi}} long", "The lake is 12 km long"),
        ("{{Convert|3|to|5|m|ft|abbr=on}} deep", "3 to 5 m deep"),
        ("{{convert|5|ft|3|in|m|2}} tall", "5 ft 3 in tall"),
        ("{{convert|-4|C|0}}", "-4 °C"),
        ("a {{lang|fr|lac de montagne}} here", "a lac de montagne here"),
        ("Munich ({{lang-de|München}})", "Munich (München)"),
        ("{{nowrap|the [[deep end|deep]] end}}", "the deep end"),
        ("{{nowrap|1=a = b}}", "a = b"),
        ("{{formatnum:12000}} fish", "12000 fish"),
        ("{{nowrap|{{convert|{{formatnum:7}}|kg}} each}}", "7 kg each"),
        ("{{as of|2010|5}}, it", "As of May 2010, it"),
        ("born {{birth date|df=y|1950|03|09}}", "born 9 March 1950"),
        ("{{frac|2|1|4}} cups", "2 1/4 cups"),
        ("''Ajax''{{'s}} crew{{snd}}all", "Ajax's crew – all"),
        ("He said:{{quote|text=Row on.|author=X}}Then", "He said:\n\nRow on.\n\nThen"),
        ("{{Infobox lake\n| name = {{lang|de|See}}\n\n| depth = 3\n}}\nA lake.", "A lake."),
        ("deep{{citation needed|date=May}} water{{{1|}}}", "deep water"),
    ],
)
def test_templates_leave_their_words_in_the_sentence(wikitext, text):
    assert text_of(wikitext) == text


@pytest.mark.parametrize(
    ("wikitext", "text"),
    [
        ("lake<ref>see<nowiki/> http://example.org/a</ref> shore", "lake shore"),
        ('lake<ref name="a/b" /> shore<REF group=n>x\n\ny</REF >.', "lake shore."),
        ("lake <!-- {{ [[ <ref> --> shore", "lake shore"),
        ("lake\n<!-- note -->\nshore", "lake shore"),
        ("area <math>\\frac{a}{b^{2}}</math> here", "area here"),
        ("type <nowiki>[[x]] {{y}} ''z''</nowiki>", "type [[x]] {{y}} ''z''"),
        ('H<sub>2</sub>O<br/>is <span style="color:red">wet</span>', "H2O is wet"),
        ("if a < b and c > d", "if a < b and c > d"),
        ("a\n<gallery>\nFile:A.jpg|x\n</gallery>\nb", "a\n\nb"),
        ("5&nbsp;km &amp; caf&eacute; &#8212; AT&T Law&copy", "5 km & café — AT&T Law&copy"),
        ("__NOTOC__'''''Lake''''' ''deep'' __init__", "Lake deep __init__"),
        ("''Ajax'''s crew", "Ajax's crew"),
        ("'''Heron'''s and L''''eau'''", "Herons and L'eau"),
        ("see [https://example.org/a the site] or [//example.org].", "see the site or."),
        ("at https://example.org/a?b=c, today", "at, today"),
        ("Lyon ({{IPA|x}}; {{audio|y}}) lies", "Lyon lies"),
        ("Ann (pronounced {{IPA|x}}; born 1950, {{x}}) sang", "Ann (born 1950) sang"),
        ("a book (ISBN 0-7171-2121-6) of .22 rifles", "a book of .22 rifles"),
    ],
)
def test_inline_markup_goes(wikitext, text):
    assert text_of(wikitext) == text


@pytest.mark.parametrize(
    ("wikitext", "paragraphs"),
    [
        ("a\nb\n\n\n\nc\n== Head ==\nd", ["a b", "c", "Head", "d"]),
        ("a\n* one\n*# two\n: three\n----\nb", ["a", "one", "two", "three", "b"]),
        ("; [[Term: x|term]] : meaning", ["term", "meaning"]),
        ('a\n{| class="x"\n|-\n|\n{|\n|in\n|}\n\ncell\n|}\nb', ["a", "b"]),
        ("a\n{{table start}}\n|-\n! head\n| cell\n1 || 2\n|}\nb", ["a", "b"]),
        ("a<table><tr><td>cell</td></tr></table> b", ["a b"]),
        (
            "a\n==References==\n* X (1990)\n===Books===\nY, p. 3\n==Legacy==\nb",
            ["a", "Legacy", "b"],
        ),
        ("==Sources==\n" + "It rises here. " * 30, [("It rises here. " * 30).strip()]),
        ("==See also==\n* [[Pond]]\n* [http://example.org Site]\n* X. ISBN 1", ["Pond"]),
        ("==A==\n===B===\n{{table}}\n===C===\nc\n==Olūti==\n{{reflist}}", ["A", "C", "c"]),
        (":''Main article: [[Pond]]''\na", ["a"]),
    ],
)
def test_each_block_is_a_paragraph(wikitext, paragraphs):
    assert text_of(wikitext).split("\n\n") == paragraphs


@pytest.mark.parametrize(
    "opening",
    [
        "{{cite web|url=x",
        "{{a|{{b|c",
        "<ref>x",
        "<!-- x",
        "<math>x",
        "\n{| id=x\n|y",
        "[[File:A.jpg|x",
    ],
)
@pytest.mark.parametrize("end", ["\n\n", "\n \n"])
def test_damage_ends_with_the_paragraph(opening, end):
    wikitext = f"before {opening}{end}after {{{{convert|1|m}}}}<ref>note</ref> [[lake]]"
    assert text_of(wikitext) == "before\n\nafter 1 m lake"


@pytest.mark.parametrize("stray", ["''", "'''", "[[", "]]", "}}", "</ref>", "[[pond|"])
def test_stray_markup_takes_no_words(stray):
    assert text_of(f"a {stray}b\n\nc") == "a b\n\nc"


@pytest.mark.parametrize(
    ("wikitext", "links"),
    [
        ("[[bank (geography)|bank]]s", [("banks", "Bank (geography)")]),
        ("[[river_bank#Erosion|worn]]", [("worn", "River bank")]),
        ("[[river_bank#Erosion]]", [("river_bank#Erosion", "River bank")]),
        ("[[ caf%C3%A9  au&nbsp;lait | ''it'' ]]", [("it", "Café au lait")]),
        ("[[Orion: The Hunter]] [[:pond]]", [("Orion: The Hunter",) * 2, ("pond", "Pond")]),
        ("[[ß]] [[თბილისი]] [[ёж]]и", [("ß", "ß"), ("თბილისი", "თბილისი"), ("ёжи", "Ёж")]),
        ("𝔸 &amp; ({{x}}) <b>[[a]]</b>\n* [[b]]", [("a", "A"), ("b", "B")]),
        ("[[{{HMS|Ajax}}|ship]] [[b]]", [("HMS Ajax", "HMS Ajax"), ("b", "B")]),
        ("{{HMS|Ajax|22}}", [("HMS Ajax", "HMS Ajax (22)")]),
        ("[[#History|above]] [[wikt:lake|lake]] [[Help:Me|help]] [[:de:See|See]]", []),
        ("[[a|{{x}}]] [[" + "long" * 100 + "|b]]", []),
    ],
)
def test_links_keep_their_anchors(wikitext, links):
    assert links_of(wikitext) == links


def test_links_out_of_the_wiki_keep_only_their_words():
    wikitext = "[[wikt:lake|lakes]] [[wikt:pond]] [[:Category:Seas|seas]]\n[[de:See]] [[zh-yue:湖]]"
    assert clean(wikitext, ENGLISH) == ("lakes pond seas", [], [])


@pytest.mark.parametrize("prefix", ["File", "image", "Datei", "Bild"])
def test_a_file_leaves_only_its_caption(prefix):
    wikitext = f"[[{prefix}:A.jpg|thumb|120px|a [[heron]] wading|alt=a grey bird]]\nThe lake"
    assert text_of(wikitext, GERMAN) == "a heron wading\n\nThe lake"
    assert links_of(wikitext, GERMAN) == [("heron", "Heron")]


def test_a_file_does_not_break_a_sentence():
    assert text_of("The [[File:A.svg|20px|a small grey icon]] lake") == "The lake"
    assert text_of("[[Datei:A.pdf|mini|hochkant=1.2|links]]Der See", GERMAN) == "Der See"


def test_categories_are_normalised_and_come_once():
    wikitext = (
        "Obst\n==Weblinks==\n[[Kategorie:Obst|Apfel]][[category: rote_Frucht]][[Kategorie:obst]]"
        "<!-- [[Kategorie:Alt]] -->"
    )
    assert clean(wikitext, GERMAN) == ("Obst", [], ["Obst", "Rote Frucht"])


MARKUP = [
    *("{{", "}}", "{{nowrap|", "{{USS|", "|1}}", "{{{", "{{convert|1|", "|", "=", "\n{|", "\n|}"),
    *("[[", "]]", "[[a|", "[[a:", "[[File:a|", "[[Category:", "[", "]", "[http://a ", "http://."),
    *("<ref>", "</ref>", "<ref ", "<ref/a>", "<nowiki>", "</nowiki>", "<!--", "-->", "<", "<p>"),
    *("''", "a'''a", "__A", "&", "&#1;", "&#10;", "%0A", "\x01", "(", ")", ",", ";", ":", " ", "a"),
    *("\n", "\n\n", "\n;", "\n==", "\n*"),
]


@pytest.mark.parametrize("separator", ["", "\n\n"])
@pytest.mark.parametrize("markup", MARKUP)
def test_floods_of_markup_spare_the_text_around_them(markup, separator):
    text = text_of(f"before\n\n{(markup + separator) * 10_000}\n\nafter")
    assert text.startswith("before")
    assert text.endswith("after")


@pytest.mark.parametrize("opening", ["{{nowrap|a", "{{USS|a", "{{sclass|a", "[[File:a|b c d"])
def test_deep_nesting_does_not_multiply_the_text(opening):
    wikitext = opening * 5_000 + ("|1}}" if "{" in opening else "]]") * 5_000
    assert len(text_of(wikitext)) < len(wikitext)


@settings(max_examples=200)
@given(st.lists(st.sampled_from(MARKUP) | st.text(max_size=2), max_size=30).map("".join))
def test_spans_are_ordered_and_inside_the_text(wikitext):
    text, links, categories = clean(wikitext, ENGLISH)
    edges = [0, *(edge for start, end, _ in links for edge in (start, end)), len(text)]
    assert edges == sorted(edges)
    assert "\x01" not in text
    assert all(title.strip() for title in [*categories, *(target for *_, target in links)])


WORDS = st.lists(st.text("aeéßжλ語0", min_size=1, max_size=6), min_size=1, max_size=3).map(" ".join)
# Each way to write some words, and whether a reader sees them.
FORMS = [
    *((form, True) for form in ("@", "''@''", "'''@'''", "<span id=a>@</span>", "{{nowrap|@}}")),
    *((form, True) for form in ("[[Target|@]]", "[http://a.org/b @]", "<nowiki>@</nowiki>")),
    *((form, False) for form in ("<ref>@</ref>", "<!-- @ -->", "{{cite|a={{b|@}}}}", "[[de:@]]")),
    *((form, False) for form in ("[[Category:@]]", "<math>{{@</math>")),
]


@given(st.lists(st.tuples(st.sampled_from(FORMS), WORDS), max_size=12))
def test_a_page_gives_just_the_words_and_links_that_its_reader_sees(pieces):
    wikitext = " ".join(["Start", *(form.replace("@", words) for (form, _), words in pieces)])
    text, links, _ = clean(wikitext, ENGLISH)
    assert text == " ".join(["Start", *(words for (_, is_seen), words in pieces if is_seen)])
    assert [(text[start:end], target) for start, end, target in links] == [
        (words, "Target") for (form, _), words in pieces if "Target" in form
    ]
