"""Counting, factorising and projecting a PPMI matrix on the workers."""

from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np

from ..algorithms.arrays import Floats, unit_rows
from ..algorithms.cooccurrence import Rows, Window, ppmi_rows
from ..algorithms.factorization import (
    PASSES,
    Banded,
    add_gram_product,
    banded,
    right_singular_vectors,
    times,
)
from ..algorithms.simd import aligned_zeros
from ..algorithms.spaces import Space, scaled_basis
from ..algorithms.stream import Stream
from ..errors import BuildError
from ..progress import Progress, portion
from .method import cut_into_blocks
from .site import Site
from .workspace import Shared, Workspace

_BLOCK_OCCURRENCES = 500_000
# Narrow enough that both sides of a product stay in the processor's cache.
_SLAB_COLUMNS = 48
_REGISTER_COLUMNS = 8


@dataclass(frozen=True, slots=True)
class SpaceFitter:
    """Fits spaces to one corpus."""

    site: Site
    stream: Shared[Stream]
    fitted_words: int
    singular_value_power: float
    seed: int

    def fit(
        self, name: str, window: Window, dimensions: int, progress: Progress
    ) -> tuple[Space, Floats]:
        """The space that this window gives, and every word's unit vector in it."""
        workers, workspace = self.site.workers, self.site.workspace
        step = f"Learning the {name} space"
        sizes = np.diff(self.stream.load().bounds)
        common = cut_into_blocks(sizes[: self.fitted_words], _BLOCK_OCCURRENCES)
        rare = [
            range(block.start + self.fitted_words, block.stop + self.fitted_words)
            for block in cut_into_blocks(sizes[self.fitted_words :], _BLOCK_OCCURRENCES)
        ]
        counting = partial(_count, self.stream, window, workspace, name)
        rows = workers.run(counting, common, step, portion(progress, 0, 0.15))
        if not any(len(block.load().bands.values) for block in rows):
            raise BuildError(
                "The corpus has no contexts to learn from: its words have no regular neighbours.",
                "Give running text, with more than one word in a document.",
            )
        passes = count()

        def gram_times(matrix: Floats) -> Floats:
            start = 0.15 + 0.6 * next(passes) / PASSES
            task = partial(_gram_times, rows)
            report = portion(progress, start, start + 0.6 / PASSES)
            return np.hstack(workers.run(task, _slabs(matrix), step, report))

        random = np.random.default_rng(self.seed)
        singular = right_singular_vectors(gram_times, len(window.lift), dimensions, random)
        basis = scaled_basis(*singular, self.singular_value_power)
        project = partial(_project, self.stream, window, workspace.share(f"{name}-basis", basis))
        vectors = np.empty((len(sizes), basis.shape[1]), np.float32)
        # Rare words' rows are used once, so they are counted only now, and never kept.
        sources: list[Shared[Banded] | range] = [*rows, *rare]
        for words, projected in zip(common + rare, workers.map(project, sources), strict=True):
            vectors[words.start : words.stop] = projected
            progress(step, 0.75 + 0.25 * words.stop / len(vectors))
        centre = vectors[: self.fitted_words].mean(axis=0)
        vectors -= centre
        return Space(window, basis, centre), unit_rows(vectors)


def _slabs(matrix: Floats) -> list[Floats]:
    """Runs of columns, as equal as whole vector registers allow."""
    columns = matrix.shape[1]
    slabs, registers = -(-columns // _SLAB_COLUMNS), -(-columns // _REGISTER_COLUMNS)
    return np.hsplit(matrix, np.arange(1, slabs) * registers // slabs * _REGISTER_COLUMNS)


def _rows_of(shared: Shared[Stream], window: Window, words: range) -> Rows:
    stream = shared.kept()
    bounds = stream.bounds[words.start : words.stop + 1]
    return ppmi_rows(stream.tokens, stream.positions, bounds, window)[0]


def _count(
    stream: Shared[Stream], window: Window, workspace: Workspace, name: str, words: range
) -> Shared[Banded]:
    return workspace.share(f"{name}-rows-{words.start}", banded(_rows_of(stream, window, words)))


def _gram_times(blocks: list[Shared[Banded]], slab: Floats) -> Floats:
    matrix, total = (aligned_zeros(slab.shape, np.float32) for _ in range(2))
    matrix[:] = slab
    for block in blocks:
        add_gram_product(block.load(), matrix, total)
    return total


def _project(
    stream: Shared[Stream], window: Window, basis: Shared[Floats], source: Shared[Banded] | range
) -> Floats:
    rows = _rows_of(stream, window, source) if isinstance(source, range) else source.load()
    return unit_rows(times(rows, basis.load()))
