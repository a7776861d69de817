"""Valid inputs to start from, and the words that a fuzzer can't see inside regular expressions."""

import struct

from tests.sql_dumps import sql_dump

_ARTICLE = (
    "'''Crane''' ({{lang|la|Grus}}) is a [[bird]]s of {{convert|1|to|2|m}}.<ref name=a>x</ref>\n"
    "== Uses ==\n; term: [[Lift#Top|lifting]] [http://example.org a site] {{USS|Crane|1}}\n"
    "[[File:A.jpg|thumb|A [[heron]] in flight]]\n{|\n| a || b\n|}\n[[Category:Birds]]<!-- c -->"
)
_DUMP = (
    "<mediawiki><siteinfo><dbname>w</dbname><case>first-letter</case><namespaces>"
    '<namespace key="14">Kategorie</namespace></namespaces></siteinfo>\n'
    "<page><title>A</title><ns>0</ns><id>1</id><revision><timestamp>2020</timestamp>"
    "<text>A [[b]].</text></revision></page>\n"
    '<page><title>Kategorie:B</title><redirect title="A"/><revision>'
    "<text>#REDIRECT [[A]] {{Category redirect|C}}</text></revision></page></mediawiki>"
)
_ROWS = [(1, 0, "It's"), (2, 14, b"\xc3\xa9\n"), (3, None, None)]
_TEXTS = {
    "wikitext": [_ARTICLE, "{{as of|2020|1|2}} {{frac|1|2}} <nowiki>[[a]]</nowiki> &amp; __TOC__"],
    "xml_dump": [_DUMP, _DUMP.encode("utf-16")],
    "page_scanner": ["one\ntwo </page>\nthree"],
    "bzip2_streams": [_DUMP],
    "sql_dump": [
        sql_dump("pagelinks", "pl_from pl_namespace pl_title", _ROWS, row_lines=row_lines)
        for row_lines in (False, True)
    ],
    "gigaword": [
        '<DOC id="A1" type="story">\n<HEADLINE>A &AMP; b</HEADLINE>\n<TEXT>\n<P>\nOne\n</P>\n'
        "</TEXT>\n</DOC>\n<DOC id=A2 type=advis >\n<TEXT>x\n\ny</TEXT></DOC>\n"
    ],
    "markup": ["<p>A <b>b</b><br>c &amp; <IBM> <a href='x'>d</a></p><!-- e -->", "&lt;p&gt;&#233;"],
    "delimited": [
        'Report\n\nid,text,date\n1,"a ""b""\nc",31/03/2024\n2,<p>d</p>,01/02/2024\n',
        'id\ttext\tdate\n1.0\t"a\t2024-03-31\n2.0\tb\t45000\n',
    ],
    "json_lines": ['{"text": "a\\u00e9", "tags": [1, 2.5, {"b": null}]}\n{"text": true}\n'],
    "dates": [
        *("Sun, 31 Mar 2024 10:00:00 GMT+0100 (CET)", "31.03.24 5:00 pm EST", "2024年3月31日"),
        *("2024-03-31T10:00:00.5+01:00", "45000.5", "1711879200000", "March 2024"),
    ],
    "judgements": [
        "# title\nword1,word2,score,r1,r2\na,b,1.5,1,2\nc,d,3,3,3\n",
        "a-n b-n 1,5\nc-n d-n 2\n",
        "1\ta\tn\tb\tn\tx <b>a</b> y\tx <b>b</b> y\t5\t4\t6\n",
        "a b\t0\t3.5\ta.n 1\nb a\t1\t3.5\ta.n 2\n",
        "a\tN\t0-1\ta b\tb a\n\fT\n",
        "0\ta b\n\f1\n",
        "a.n\t1\t0\ta b\n\fa.n 1 :: b 2;c 1;\n",
        "g\tf\t2012\t1\t4.5\ta b\tc d\n",
        "1 0.5 0.1\n0 1 0.2\n0 0 1\n\f" + "a b c d e f g h i j k l\n" * 3,
    ],
    "vector_files": [
        "2 8\nthe 1 2 3 4 5 6 7 8\ncrane .1 -2 3e1 4 5 6 7 8\n",
        "the 1 2 3 4 5 6 7 8\n",
        b"1 8\nthe " + struct.pack("<8f", *range(8)) + b"\n",
    ],
    "tokens": ["Dr. No's C++ isn’t 1,000.5 co\u00adop. “İ” 中文。\n\nWi-Fi " + "x" * 70],
    "database_url": ["postgresql://ann:s3cret@db:5432/x?sslmode=require", "password='s3cret' a"],
}
SEEDS = {
    name: [text.encode() if isinstance(text, str) else text for text in texts]
    for name, texts in _TEXTS.items()
}
WORDS = [
    *("{{", "}}", "{{{", "[[", "]]", "|", "\n{|", "\n|}", "'''", "\n==", "\n;", "\n*", "\n\n"),
    *("<ref>", "</ref>", "<nowiki>", "<!--", "-->", "<p>", "</p>", "<b>", "</b>", "<svg>", "<?"),
    *("&#", "&#x", "&#1;", "&#10;", "&lt;", "%0A", "%00", "__", "http://", "File:", "Category:"),
    *("{{nowrap|", "{{date|", "{{ill|", "{{lc:", "ISBN ", "(pronounced", "<page>", "</page>"),
    *("<revision>", "</revision>", "<ns>", "<DOC ", "</DOC>", "NULL", "0x", "_binary ", "),("),
    *("\\'", "\r\n", "\ufeff", "\u00ad", "\u0301", "\u00a0", "²", "٣", "ß", "ŉ", "ﬃ", "ﷺ", "。"),
    *("1e308", "1e999", "nan", "-1", "9" * 20, "0001-01-01", "9999-12-31", "+99:99", "\\ud800"),
]
