"""The catalogue's cohorts with a clinical record, markers and an outcome."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..exclusions import leave_out
from ..io.patients import read_cohort
from ..io.tables import read_table
from ..times import DAYS_IN
from . import expression_cohorts, tcga_records
from .files import derived, fetch, read_survset

# Chosen by name to mirror Table 1 of Verleyen et al. (2015): six counterparts, then four loose matches.
PANEL = (
    *("MAPK_pT202_Y204", "STAT3_pY705", "NF-kB-p65_pS536", "Rb_pS807_S811", "Snail", "E-Cadherin"),
    *("beta-Catenin", "p53", "Caspase-7_cleavedD198", "ER-alpha"),
)
_RESIDUAL = {"no macroscopic disease": "none visible", "1-10 mm": "1 to 10 mm"} | dict.fromkeys(
    ["11-20 mm", ">20 mm"], "over 10 mm"
)
_SIZES = ["up to 20 mm", "20 to 50 mm", "over 50 mm"]


def _checked(table: pd.DataFrame, left_out: Mapping[str, pd.Series], **columns: Any) -> Cohort:
    """Leave out the marked patients, and check the others as a user's table is checked."""
    kept, exclusions = leave_out(len(table), left_out)
    cohort = read_cohort(table[kept], time="time", event="event", max_excluded=0, **columns)
    return replace(cohort, exclusions=exclusions, description="")


def _levels(values: pd.Series, levels: Iterable[str]) -> pd.Categorical:
    """Order the levels, the reference first; the last takes whatever has no value."""
    levels = list(dict.fromkeys(levels))
    return pd.Categorical(values.fillna(levels[-1]), levels)


def _tcga(
    protein_file: str, stage: str, outcome: str
) -> tuple[pd.DataFrame, list[str], dict[str, pd.Series]]:
    """Join one cancer's proteins to its records; return the table, the antibodies and the exclusions."""
    proteins = derived(protein_file, tcga_records.proteins)
    records = read_table(fetch("TCGA-CDR-SupplementalTableS1.xlsx"))
    records = records.set_index("bcr_patient_barcode").reindex(proteins.index)
    code = {"os": "OS", "pfs": "PFI"}[outcome]
    table = proteins.assign(
        time=records[f"{code}.time"],
        event=records[code],
        age=records["age_at_initial_pathologic_diagnosis"],
        stage=records[stage].str.extract(r"Stage (IV|I+)", expand=False),
        grade=records["histological_grade"],
    )
    left_out = {
        "No clinical record": records["type"].isna(),
        "Record withdrawn by TCGA": records["Redaction"].notna(),
        "Either outcome missing": records[["OS", "OS.time", "PFI", "PFI.time"]].isna().any(axis=1),
        "Age or stage missing": table[["age", "stage"]].isna().any(axis=1),
    }
    return table, list(proteins), left_out


def _tcga_cohort(cohort: Cohort, outcome: str, *notes: str) -> Cohort:
    progression = " Progression counts a death only if there was tumour at death." * (outcome == "pfs")
    return replace(cohort, description=" ".join([*notes, "Time runs from diagnosis."]) + progression)


def _ovarian(outcome: str, *, every_antibody: bool = False) -> Cohort:
    table, antibodies, left_out = _tcga("OV.RPPA.20160128.rda", "clinical_stage", outcome)
    care, days = derived("OV.clinical.20160128.rda", tcga_records.treatment), tcga_records.LANDMARK_DAYS
    regimens = ["platinum + taxane", "platinum", "other or not recorded"]
    regimen = care["taxane"].map({True: regimens[0], False: regimens[1]}).where(care["platinum"])
    residual = care["residual"].map(_RESIDUAL).reindex(table.index)
    table["residual_disease"] = _levels(residual, [*_RESIDUAL.values(), "not recorded"])
    table["regimen"] = _levels(regimen.reindex(table.index), regimens)
    left_out[f"Event or end of follow-up by day {days}, before the regimen is known"] = table["time"] <= days
    landmark = (
        f"The regimen is the first-line drugs begun by day {days}. Only patients still followed and free "
        "of the event on that day are analysed, since otherwise an early death would show as no treatment."
    )
    clinical = ["age", "stage", "residual_disease", "regimen"]
    markers = antibodies if every_antibody else PANEL
    cohort = _checked(table, left_out, clinical=clinical, molecular=markers, split={"age": 50})
    return _tcga_cohort(cohort, outcome, landmark)


def _ovarian_age_stage(outcome: str) -> Cohort:
    table, _, left_out = _tcga("OV.RPPA.20160128.rda", "clinical_stage", outcome)
    return _tcga_cohort(_checked(table, left_out, clinical=["age", "stage"], molecular=PANEL), outcome)


def _kidney(outcome: str) -> Cohort:
    table, _, left_out = _tcga("KIRC.RPPA.20160128.rda", "ajcc_pathologic_tumor_stage", outcome)
    # Grade 1 and unassessed grades are too few to stand alone.
    table["grade"] = table["grade"].map({"G3": "3", "G4": "4"}).fillna("1, 2 or not assessed")
    clinical = ["age", "stage", "grade"]
    cohort = _checked(
        table, left_out, clinical=clinical, molecular=PANEL, categorical="grade", split={"age": 50}
    )
    return _tcga_cohort(cohort, outcome)


def _survset(name: str) -> tuple[pd.DataFrame, list[str], list[str]]:
    """Return an installed table under plain headings, with its coded and its numeric variables."""
    table = read_survset(name)
    coded, numeric = ([name[4:] for name in table if name.startswith(kind)] for kind in ("fac_", "num_"))
    return table.rename(columns=lambda name: name.removeprefix("fac_").removeprefix("num_")), coded, numeric


def _pooled() -> Cohort:
    table, _, genes = _survset("dataOvarian1")
    table["study"] = "study " + table["group"].astype(str)
    cohort = _checked(table, {}, clinical="debulk", categorical="debulk", molecular=genes, strata="study")
    return replace(cohort, chosen_on_outcome=True)


def _liver(*, every_stain: bool) -> Cohort:
    table, coded, numeric = _survset("hepatoCellular")
    if every_stain:
        # Each ratio is one cell type's count over the sum of the six, so it holds no new measurement.
        markers = [name for name in numeric if name != "Age" and not name.endswith(("NR", "TR"))]
        coded.remove("HBsAg")
    else:
        markers = [name for name in numeric if "CXCL17" in name]
    unstained = {"Not stained for the whole panel": table[markers].isna().any(axis=1)}
    return _checked(table, unstained, clinical=["Age", *coded], molecular=markers)


def _as_mclernon(table: pd.DataFrame, days: pd.Series, event: pd.Series, **knots: list[int]) -> Cohort:
    """Prepare a breast cohort as McLernon et al. (2023) do. The caps are Rotterdam's 99th percentiles."""
    table = table.assign(
        time=days / DAYS_IN["year"],
        event=event,
        grade=np.where(table["grade"] == 3, "3", "1 or 2"),
        nodes=table["nodes"].clip(upper=19),
        pgr=table["pgr"].clip(upper=1360),
    )
    variables = {"clinical": ["size", "nodes", "grade"], "molecular": "pgr"}
    return _checked(table, {}, id="pid", **variables, categorical="grade", terms=knots, censor_at=5)


def _rotterdam() -> Cohort:
    table = pd.read_csv(fetch("rotterdam.csv"))
    table["size"] = pd.Categorical(table["size"], ["<=20", "20-50", ">50"]).rename_categories(_SIZES)
    died_first = (table["death"] == 1) & (table["recur"] == 0)
    days = table["rtime"].mask(died_first, table["dtime"])
    return _as_mclernon(table, days, table["recur"] | died_first, nodes=[0, 1, 9], pgr=[0, 41, 486])


def _gbsg() -> Cohort:
    table = pd.read_csv(fetch("gbsg.csv"))
    table["size"] = pd.cut(table["size"], [0, 20, 50, np.inf], labels=_SIZES)
    # Every patient has a positive node, so Rotterdam's knots for nodes do not suit a fit here.
    return _as_mclernon(table, table["rfstime"], table["status"], pgr=[0, 41, 486])


def _geloven(file: str) -> Cohort:
    table = read_table(fetch(file)).rename(columns={"status": "event"})
    variables = {"clinical": ["age", "size", "ncat"], "molecular": "hr_status"}
    straight = {"age": "linear", "size": "linear"}
    return _checked(table, {}, **variables, terms=straight, event_value="rec", competing_value="nmrec")


def _platinum() -> Cohort:
    tumours = expression_cohorts.LOADERS["gse30009"]()
    known, exclusions = leave_out(len(tumours), {"Response unknown": tumours.samples["platinum"].isna()})
    genes = tumours.values.T[known].dropna(axis=1)
    cohort = read_cohort(
        tumours.samples[known].rename(columns={"figo": "FIGO stage"}).join(genes).reset_index(),
        id="sample",
        response="platinum",
        event_value="resistant",
        clinical=["age", "FIGO stage", "debulking"],
        molecular=list(genes),
        strata="site",
    )
    return replace(cohort, exclusions=exclusions, description="")


# Those with a choice of outcome take it. A cohort's description is added to the one in data/cohorts.yml.
LOADERS: dict[str, Callable[..., Cohort]] = {
    "tcga-ovarian": _ovarian,
    "tcga-ovarian-195": partial(_ovarian, every_antibody=True),
    "tcga-ovarian-age-stage": _ovarian_age_stage,
    "tcga-kidney": _kidney,
    "survset-ovarian": _pooled,
    "survset-liver": partial(_liver, every_stain=True),
    "survset-liver-cxcl17": partial(_liver, every_stain=False),
    "rotterdam": _rotterdam,
    "gbsg": _gbsg,
    "geloven-development": partial(_geloven, "rdata.rds"),
    "geloven-validation": partial(_geloven, "vdata.rds"),
    "gse30009-platinum": _platinum,
}
