"""Which judgements are for choosing settings, and which are for reporting."""

from dataclasses import dataclass
from pathlib import Path

from . import judgements
from .judgements import LabelledUse, RatedPair, Substitution, Use


@dataclass(frozen=True, slots=True, kw_only=True)
class Suite:
    """The sets that a system is scored on."""

    title: str
    word_pairs: dict[str, list[RatedPair[str]]]
    graded_uses: dict[str, list[RatedPair[Use]]]
    same_sense_uses: dict[str, list[RatedPair[Use]]]
    substitutions: list[Substitution]
    labelled_uses: dict[str, list[LabelledUse]]


def tuning_suite(folder: Path) -> Suite:
    """The sets on which settings may be chosen."""
    lexsub, wic = folder / "lexsub", folder / "wic"
    return Suite(
        title="tuning sets: MEN dev, WiC train, LexSub trial and coarsewsd train",
        word_pairs={"MEN dev": judgements.read_men(folder / "men/MEN_dataset_lemma_form.dev")},
        graded_uses={},
        same_sense_uses={
            "WiC": judgements.read_wic(wic / "train.data.txt", wic / "train.gold.txt")
        },
        substitutions=judgements.read_lexsub(
            lexsub / "lst_all.preprocessed", lexsub / "lst_trial.gold"
        ),
        labelled_uses=judgements.read_coarsewsd(folder / "coarsewsd", "train"),
    )


def report_suite(folder: Path) -> Suite:
    """The sets that are reported. MEN is also shown in parts, since its dev part is tuned on."""
    lexsub = folder / "lexsub"
    men = judgements.read_men(folder / "men/MEN_dataset_natural_form_full")
    men_dev = judgements.read_men(folder / "men/MEN_dataset_lemma_form.dev")
    return Suite(
        title="reported sets, with the test parts of LexSub and coarsewsd",
        word_pairs={
            "WS353": judgements.read_ws353(folder / "ws353/combined.csv"),
            "MEN": men,
            "MEN dev": men_dev,
            "MEN without dev": judgements.men_without(men, men_dev),
            "SimLex": judgements.read_simlex(folder / "simlex-999/SimLex-999.txt"),
        },
        graded_uses={"SCWS": judgements.read_scws(folder / "scws/ratings.txt")},
        same_sense_uses={},
        substitutions=judgements.read_lexsub(
            lexsub / "lst_all.preprocessed", lexsub / "lst_test.gold"
        ),
        labelled_uses=judgements.read_coarsewsd(folder / "coarsewsd", "test"),
    )
