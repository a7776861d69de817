import re

import pytest

from benchmarks.wiki_load import Figures, loading_section


@pytest.mark.parametrize(
    ("figures", "verdicts"),
    [
        (Figures(2, 18, 6, 10, 30), ["3.00x, met"] * 3),
        (Figures(1, 10, 5, 10, 40), ["2.00x, missed", "5.00x, missed", "4.00x, missed"]),
    ],
)
def test_each_ratio_is_judged_in_its_own_direction(figures, verdicts):
    assert re.findall(r"[\d.]+x, \w+", loading_section({"a": figures}, "", 1, "2.0")) == verdicts
