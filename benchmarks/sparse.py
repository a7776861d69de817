"""What a tf-idf model costs beside a dense one: `python -m benchmarks.sparse DATA_FOLDER`."""

import time
from pathlib import Path
from statistics import median

import click

import mpvsm_db
from mpvsm_db.evaluation import read_judgements

from .comparison import private_server
from .markdown import section
from .methods import training_costs

_METHODS = {"dense": [], "tfidf": ["--method", "tfidf", "--clusters", "5"]}
_WORD_MODELS: dict[str, dict[str, object]] = {
    "K=5": {"clusters": 5},
    "K=50": {"clusters": 50},
    "K=5, k-means": {"clusters": 5, "clustering": "kmeans", "prototype_features": 50, "window": 12},
}
_ROUNDS = 15


def _pairs(db: mpvsm_db.Database, data: Path) -> str:
    [pairs] = read_judgements(data / "judgements" / "ws353" / "combined.csv")
    common = {"method": "tfidf", "words": pairs.words(), "keep_repeats": True}
    models = db.train_each("c", {name: common | own for name, own in _WORD_MODELS.items()})
    a, b = [pair.a for pair in pairs.items], [pair.b for pair in pairs.items]
    seconds: dict[str, list[float]] = {model.name: [] for model in models}
    for _ in range(_ROUNDS):
        for model in models:
            started = time.perf_counter()
            model.avg_sim(a, b)
            seconds[model.name].append(time.perf_counter() - started)
    rows = []
    for model in models:
        results = model.evaluate(pairs, measure="avg_sim").results
        [spearman] = [result.value for result in results if result.metric == "spearman"]
        micros = median(seconds[model.name]) / len(a) * 1e6
        rows.append([model.name, f"{spearman:.3f}", f"{micros:.0f}"])
    return section("tf-idf avg_sim on WS353", ["Model", "Spearman", "µs a pair"], rows)


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    """Time tf-idf beside dense, and print Markdown. DATA has enwiki-sample/ and judgements/."""
    with private_server() as (server, _):
        print(training_costs(server, data, _METHODS), flush=True)
        with mpvsm_db.connect(server.start()) as db:
            print(_pairs(db, data))


if __name__ == "__main__":
    main()
