import pytest
from scipy import stats

from markercheck.compendium.results import Results, Table
from markercheck.compendium.wording import claims

YES, NO = claims.REPLICATED, claims.NOT_REPLICATED


def test_without_studies_only_the_arithmetic_is_judged_and_the_known_slips_are_found():
    ledger = claims.ledger(lambda study: None)
    assert set(ledger["status"]) == {claims.RECOMPUTED, claims.NOT_TESTABLE, claims.NOT_RUN}
    recomputed = ledger[ledger["status"] == claims.RECOMPUTED]
    slips = recomputed[~recomputed["agrees"].astype(bool)]
    assert list(zip(slips["published"], slips["ours"].str.split(r" \(| in ").str[0], strict=True)) == [
        ("19% to 99%", "89.1% to 99.9%"),
        ("51.11%", "48.89%"),
        ("5", "6"),
        ("5", "4"),
    ]
    assert claims.as_markdown(ledger).count("**differs**") == 4
    assert (ledger["ours"] == "No gene list.").sum() == 9
    assert ledger["link"][ledger["status"] == claims.NOT_RUN].str.startswith("/studies/").all()


SIDES = {"significant": True, "valid": "valid", "recipe": "recipe"}
OVERFITTED = {"differs_none_molecular": False, "differs_none_clinical": False, "differs_none_combined": True}
SETS = {"n_tested": 2, "majority_rate": 0.9, "n_beat_chance": 0}
SET_ROW = {"found": 3, "accuracy": 0.7, "lower": 0.6, "upper": 0.8}


@pytest.mark.parametrize(
    ("rule", "published", "using", "values", "status"),
    [
        ("same_side", "p = 0.022", SIDES, {"valid": 0.3, "recipe": 0.01}, NO),
        ("same_side", "p = 0.022", SIDES, {"valid": 0.05, "recipe": 0.3}, YES),
        ("same_side", "p = 0.5", SIDES | {"significant": False}, {"valid": 0.01, "recipe": 0.3}, NO),
        ("highest", "", {"a": "a", "b": "b.c"}, {"a": 0.6, "b": {"c": 0.5}}, YES),
        ("highest", "", {"a": "a", "b": "b"}, {"a": 0.6, "b": 0.6}, NO),
        ("overfitted", "combined", {"selection": "none"}, OVERFITTED, YES),
        ("overfitted", "markers and combined", {"selection": "none"}, OVERFITTED, NO),
        ("same_with_cross_validation", "", {}, {"p_a": 0.2, "cv_p_a": 0.9}, YES),
        ("same_with_cross_validation", "", {}, {"p_a": 0.02, "cv_p_a": 0.9}, NO),
        ("same_with_cross_validation", "", {}, {"p_a": 0.02}, claims.NOT_RUN),
        ("inside", "88%", {"counts": "n"}, {"n": [10, 15]}, YES),  # The interval ends at 88.2%.
        ("inside", "89%", {"counts": "n"}, {"n": [10, 15]}, NO),
        ("inside", "100%", {"counts": "n"}, {"n": [15, 15]}, YES),
        ("separates", "", {"expected": True}, {"auc": 0.7, "auc_interval": [0.49, 0.9]}, NO),
        ("separates", "", {"expected": False}, {"auc": 0.7, "auc_interval": [0.49, 0.9]}, YES),
        ("groups_alike", "", {}, {"further_separation": {"1": 0.02, "2": 0.5, "3": 0.5}}, YES),
        ("groups_alike", "", {}, {"further_separation": {"1": 0.01, "2": 0.5, "3": 0.5}}, NO),
        ("most_sets_reach", "60%", {}, {"stage": SETS | {"by_set": {"a": SET_ROW, "b": SET_ROW}}}, YES),
        (
            "most_sets_reach",
            "60%",
            {},
            {"stage": SETS | {"by_set": {"a": SET_ROW, "b": {"accuracy": 0.5}}}},
            NO,
        ),
        ("no_set_wins", "", {}, {"platinum": SETS | {"n_beat_chance": 1, "n_beat_majority": 0}}, NO),
        ("no_set_wins", "", {}, {"platinum": SETS | {"n_beat_majority": 1}}, YES),
        ("set_inside", "79%", {"task": "t", "name": "a"}, {"t": {"by_set": {"a": SET_ROW}}}, YES),
        ("set_inside", "81%", {"task": "t", "name": "a"}, {"t": {"by_set": {"a": SET_ROW}}}, NO),
        (
            "set_inside",
            "79%",
            {"task": "t", "name": "a"},
            {"t": {"by_set": {"a": {"found": 0}}}},
            claims.NOT_TESTABLE,
        ),
    ],
)
def test_the_status_follows_the_results(rule, published, using, values, status):
    claim = {"rule": rule, "published": published, "using": using, "study": "s", "figure": "f"}
    judged = claims.judge(claim, Results(notebook="n", values=values, figures={"f": {}}))
    assert (judged["status"], judged["link"]) == (status, "#s-f")


def test_a_projection_is_judged_against_what_its_margins_give_by_chance():
    # Rows of 30 and 10 against columns of 20 and 20 put half in their own class by chance.
    rows = [["a", 20, 10], ["b", 0, 10], ["not in the pilot", 50, 0]]
    table = Table(caption="", columns=["Own class", "Nearest a", "Nearest b"], rows=rows)
    results = Results(notebook="n", values={"nearest_own_class": [30, 40]}, tables={"nearest-class": table})
    judged = claims.judge({"rule": "scattered", "published": "", "study": "s", "figure": "f"}, results)
    p = stats.binomtest(30, 40, 0.5, "greater").pvalue
    assert judged["ours"] == f"30 of 40 do; chance gives 20 (p = {p:.3f})"
    assert (judged["status"], judged["link"]) == (NO, "/studies/s.md")
