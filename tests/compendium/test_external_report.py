"""The external added-value report on a user's own two tables."""

import re

import pytest

import markercheck as mc
from markercheck.compendium.run import run_notebook
from markercheck.resources import ROOT


def test_the_verdict_names_a_plain_marker_and_quotes_only_the_tables(make_cohort, tmp_path):
    given = {"time": "days", "event": "died", "clinical": ["age"], "molecular": ["m0"]}
    for side, seed in {"training": 1, "independent": 2}.items():
        cohort = make_cohort(200, signal=1, seed=seed)
        given[f"{side}_data"] = tmp_path / f"{side}.csv"
        cohort.data.assign(days=cohort.time, died=cohort.event).to_csv(given[f"{side}_data"], index=False)
    given |= {"outcome": "time to death", "labels": {"m0": "Ki-67"}}

    results = run_notebook(ROOT, "external-added-value", given, None, tmp_path / "out")

    for text in (results.verdict, results.methods):
        assert "Ki-67" in text and "time to death" in text
    assert results["finding"] == "yes" and "higher Ki-67 goes with higher risk" in results.verdict
    assert results["median_follow_up"]["Independent"] == pytest.approx(
        mc.median_follow_up(cohort.time, cohort.event), nan_ok=True
    )
    cells = " ".join(str(cell) for table in results.tables.values() for row in table.rows for cell in row)
    numbers = re.compile(r"\d+(?:\.\d+)?(?![\d%])")
    assert set(numbers.findall(results.verdict)) <= set(numbers.findall(cells))
    without, with_markers, gain = map(float, results.table("gain")["Independent cohort"][:3])
    assert with_markers - without == pytest.approx(gain)
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert not re.search(r"gene set|[Ee]ach set|best set", page)
