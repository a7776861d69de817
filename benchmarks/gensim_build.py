"""gensim's build, as a process of its own: `gensim_build.py FOLDER CORES DUMP...`.

With no dump, it trains skip-gram on the text that an earlier run left in the folder.

This is its fastest documented setup. The dumps are parsed once, side by side, with no dictionary
pass, and Word2Vec reads the result as a `corpus_file`, which frees its threads from the GIL.
"""

import json
import math
import shutil
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

TEXT = "corpus.txt"
VECTORS = "vectors.kv"
SKIP_GRAM_VECTORS = "skip-gram.kv"
REPORT = "report.json"


def parse_dump(dump: str, target: Path, processes: int) -> None:
    """Write an article a line."""
    from gensim.corpora import WikiCorpus

    with target.open("w", encoding="utf-8") as text:
        for tokens in WikiCorpus(dump, dictionary={}, processes=processes).get_texts():
            text.write(" ".join(tokens) + "\n")


def parse(folder: Path, cores: int, dumps: list[str]) -> None:
    """Leave the text of all the dumps in `folder`."""
    parts = [folder / f"part-{number}.txt" for number in range(len(dumps))]
    at_once = min(cores, len(dumps))
    with ProcessPoolExecutor(at_once) as pool:
        list(pool.map(parse_dump, dumps, parts, repeat(math.ceil(cores / at_once))))
    with parts[0].rename(folder / TEXT).open("ab") as text:
        for part in parts[1:]:
            with part.open("rb") as source:
                shutil.copyfileobj(source, text)
            part.unlink()


def build(folder: Path, cores: int, dumps: list[str]) -> None:
    """Leave the text, the vectors and a report in `folder`."""
    from gensim.models import Word2Vec

    steps, started = {}, time.perf_counter()
    if dumps:
        parse(folder, cores, dumps)
        steps["WikiCorpus"], started = time.perf_counter() - started, time.perf_counter()
    options = {} if dumps else {"sg": 1, "vector_size": 300}
    model = Word2Vec(corpus_file=str(folder / TEXT), workers=cores, **options)
    steps["Word2Vec"] = time.perf_counter() - started
    model.wv.save(str(folder / (VECTORS if dumps else SKIP_GRAM_VECTORS)))
    report = {"steps": steps, "tokens": model.corpus_total_words, "words": len(model.wv)}
    (folder / REPORT).write_text(json.dumps(report))


if __name__ == "__main__":
    build(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
