"""The vector loops give the same on a processor without the instructions that they prefer."""

import os
import subprocess
import sys

import pytest

CHECK = """
import numba, numpy as np
from mpvsm_db.algorithms.simd import TILE_COLUMNS, TILE_ROWS, add_rows, for_add_rows, multiply_bytes

halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
halves = halves[np.isfinite(halves)][None]
total = np.zeros(halves.shape[1], np.float32)
arguments = for_add_rows(halves), np.zeros(1, np.uint16), np.ones(1, np.float32), total
numba.njit(lambda a, b, c, d: add_rows(a, b, c, d))(*arguments)
assert (total == halves[0]).all()

random = np.random.default_rng(0)
left = random.integers(0, 129, (200, TILE_ROWS, 2), np.uint8)
right = random.integers(-127, 128, (200, TILE_COLUMNS, 2), np.int8)
left[0], right[0] = 128, -127
out = np.ones((TILE_ROWS, 3 + TILE_COLUMNS), np.int16)
numba.njit(lambda a, b, c: multiply_bytes(a, b, c, 3))(np.tile(left, 2), right, out)
expected = 1 + np.einsum("pri,pci->rc", left.astype(int), right.astype(int))
assert (out[:, :3] == 1).all() and (out[:, 3:] == expected.astype(np.int16)).all()
"""


@pytest.mark.parametrize("processor", [{}, {"NUMBA_CPU_NAME": "generic"}], ids=["own", "generic"])
def test_halves_and_bytes_are_multiplied_exactly(processor):
    subprocess.run([sys.executable, "-c", CHECK], env=os.environ | processor, check=True)
