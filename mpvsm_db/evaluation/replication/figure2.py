"""Figure 2: agreement on word pairs against the number of clusters (section 4.2)."""

from ...progress import Progress, portion
from .charts import Panel
from .findings import Finding
from .recipes import sweeps_over, with_controls
from .run import Run
from .sweeps import K_AXIS, curve_and_control, curves_table

_MEASURES = {"avg_sim": "AvgSim", "max_sim": "MaxSim"}


def figure2(run: Run, progress: Progress) -> Finding:
    combined, name = run.settings.combined, run.sets.pairs.name
    sweeps = sweeps_over(1, *combined, combined)
    recipes = with_controls([recipe for sweep in sweeps.values() for recipe in sweep])
    scores = {
        measure: run.agreement(recipes, measure, portion(progress, place / 2, (place + 1) / 2))
        for place, measure in enumerate(_MEASURES)
    }
    curves = {
        features: [
            curve
            for colour, (measure, label) in enumerate(_MEASURES.items())
            for curve in curve_and_control(label, colour, sweep, scores[measure])
        ]
        for features, sweep in sweeps.items()
    }
    return Finding(
        f"Figure 2: Spearman's ρ on {name} against K",
        [curves_table("Features and measure", curves)],
        [
            {**recipe.columns(), "measure": measure, **score.columns()}
            for measure, found in scores.items()
            for recipe, score in found.items()
        ],
        [Panel(features, K_AXIS, f"ρ on {name}", drawn) for features, drawn in curves.items()],
    )
