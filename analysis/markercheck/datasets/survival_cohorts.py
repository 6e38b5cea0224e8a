"""The catalogue's cohorts with a survival outcome."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

import pandas as pd

from ..cohort import Cohort
from ..errors import InputError, check_choice
from ..exclusions import leave_out
from ..io.patients import read_cohort
from ..io.tables import read_table
from . import tcga_records
from .entry import Entry
from .files import derived, fetch, read_survset

_OUTCOMES_FILE = "TCGA-CDR-SupplementalTableS1.xlsx"
_OVARIAN_FILES = ("OV.RPPA.20160128.rda", _OUTCOMES_FILE, "OV.clinical.20160128.rda")
_KIDNEY_FILES = ("KIRC.RPPA.20160128.rda", _OUTCOMES_FILE)
_TCGA_OUTCOMES = {"os": ("OS", "overall survival"), "pfs": ("PFI", "progression-free interval")}

# Chosen by name to mirror Table 1 of Verleyen et al. (2015): six counterparts, then four loose matches.
PANEL = (
    *("MAPK_pT202_Y204", "STAT3_pY705", "NF-kB-p65_pS536", "Rb_pS807_S811", "Snail", "E-Cadherin"),
    *("beta-Catenin", "p53", "Caspase-7_cleavedD198", "ER-alpha"),
)
_PANEL_NOTE = "The ten antibodies were chosen by name, not by outcome, to resemble those of Verleyen et al."
_RESIDUAL = {"no macroscopic disease": "none visible", "1-10 mm": "1 to 10 mm"} | dict.fromkeys(
    ["11-20 mm", ">20 mm"], "over 10 mm"
)


# Every table here has these two columns, and is checked as a user's table is.
_read = partial(read_cohort, time="time", event="event", max_excluded=0)


def _without(table: pd.DataFrame, reasons: Mapping[str, pd.Series]) -> tuple[pd.DataFrame, pd.DataFrame]:
    kept, exclusions = leave_out(len(table), reasons)
    return table[kept], exclusions


def _levels(values: pd.Series, levels: Iterable[str]) -> pd.Categorical:
    """Order the levels, the reference first; the last takes whatever has no value."""
    levels = list(dict.fromkeys(levels))
    return pd.Categorical(values.fillna(levels[-1]), levels)


def _tcga(
    protein_file: str, stage: str, outcome: str
) -> tuple[pd.DataFrame, list[str], dict[str, pd.Series]]:
    """Join one cancer's proteins to its records; return the table, the antibodies and the exclusions."""
    check_choice("outcome", outcome, _TCGA_OUTCOMES)
    proteins = derived(protein_file, tcga_records.proteins)
    records = read_table(fetch(_OUTCOMES_FILE)).set_index("bcr_patient_barcode").reindex(proteins.index)
    code = _TCGA_OUTCOMES[outcome][0]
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


def _described(cohort: Cohort, name: str, outcome: str, *sentences: str) -> Cohort:
    """Give a TCGA cohort its words."""
    progression = " Progression counts a death only if there was tumour at death." * (outcome == "pfs")
    description = " ".join(sentences) + " Time runs from diagnosis." + progression
    return replace(
        cohort, name=name, description=description, outcome=_TCGA_OUTCOMES[outcome][1], time_unit="days"
    )


def _ovarian(name: str, every_antibody: bool, treated: bool, /, *, outcome: str = "os") -> Cohort:
    table, antibodies, left_out = _tcga(_OVARIAN_FILES[0], "clinical_stage", outcome)
    notes = [
        "Serous ovarian cancers from TCGA, with proteins measured by reverse-phase array in the primary "
        "tumour. They stand in for the Edinburgh cohort of Verleyen et al., whose histologies were mixed.",
        "Every antibody that was measured in all samples is used." if every_antibody else _PANEL_NOTE,
    ]
    clinical, split = ["age", "stage"], {}
    if treated:
        days = tcga_records.LANDMARK_DAYS
        care = derived(_OVARIAN_FILES[2], tcga_records.treatment)
        regimens = ["platinum + taxane", "platinum", "other or not recorded"]
        regimen = care["taxane"].map({True: regimens[0], False: regimens[1]}).where(care["platinum"])
        residual = care["residual"].map(_RESIDUAL).reindex(table.index)
        table["residual_disease"] = _levels(residual, [*_RESIDUAL.values(), "not recorded"])
        table["regimen"] = _levels(regimen.reindex(table.index), regimens)
        left_out[f"Event or end of follow-up by day {days}, before the regimen is known"] = (
            table["time"] <= days
        )
        clinical, split = [*clinical, "residual_disease", "regimen"], {"age": 50}
        notes.append(
            f"The regimen is the first-line drugs begun by day {days}. Only patients still followed and free "
            "of the event on that day are analysed, since otherwise an early death would show as no "
            "treatment."
        )
    table, exclusions = _without(table, left_out)
    cohort = _read(table, clinical=clinical, molecular=antibodies if every_antibody else PANEL, split=split)
    return _described(replace(cohort, exclusions=exclusions), name, outcome, *notes)


def _kidney(*, outcome: str = "os") -> Cohort:
    table, _, left_out = _tcga(_KIDNEY_FILES[0], "ajcc_pathologic_tumor_stage", outcome)
    # Grade 1 and unassessed grades are too few to stand alone.
    table["grade"] = table["grade"].map({"G3": "3", "G4": "4"}).fillna("1, 2 or not assessed")
    about = "Clear-cell kidney cancers from TCGA, with proteins from reverse-phase arrays: a second disease."
    table, exclusions = _without(table, left_out)
    cohort = _read(table, clinical="age,stage,grade", molecular=PANEL, categorical="grade", split={"age": 50})
    return _described(replace(cohort, exclusions=exclusions), "TCGA kidney", outcome, about, _PANEL_NOTE)


def _survset(name: str, outcome: str, recorded: str) -> tuple[pd.DataFrame, list[str], list[str]]:
    """Return an installed table under plain headings, with its coded and its numeric variables."""
    if outcome != recorded:
        raise InputError(f"This cohort has only the outcome {recorded!r}, not {outcome!r}.")
    table = read_survset(name)
    coded, numeric = ([name[4:] for name in table if name.startswith(kind)] for kind in ("fac_", "num_"))
    return table.rename(columns=lambda name: name.removeprefix("fac_").removeprefix("num_")), coded, numeric


def _pooled(*, outcome: str = "pfs") -> Cohort:
    table, _, genes = _survset("dataOvarian1", outcome, "pfs")
    table["study"] = "study " + table["group"].astype(str)
    return replace(
        _read(table, clinical="debulk", categorical="debulk", molecular=genes, strata="study"),
        name="Four ovarian studies (dataOvarian1)",
        description="Ovarian cancers from four studies, each its own stratum. The only clinical variable "
        "is debulk, the source's code for residual tumour under or over 1 cm. Beware: the genes were "
        "evidently chosen for their link to relapse in these same patients, so every test of them here is "
        "optimistic, and neither shuffling nor cross-validation can undo that.",
        outcome="relapse-free survival",
        time_unit="days",
        chosen_on_outcome=True,
    )


def _liver(every_stain: bool, /, *, outcome: str = "os") -> Cohort:
    table, coded, numeric = _survset("hepatoCellular", outcome, "os")
    if every_stain:
        # Each ratio is one cell type's count over the sum of the six, so it holds no new measurement.
        markers = [name for name in numeric if name != "Age" and not name.endswith(("NR", "TR"))]
        note = (
            "Most stains were made for fewer than half of the patients, who need not be typical of the rest. "
            "The twelve ratios computed from the cell counts are left out, as each set of six sums to one."
            " So is HBsAg, which all but one of these patients have in common."
        )
        coded.remove("HBsAg")
    else:
        markers = [name for name in numeric if "CXCL17" in name]
        note = "Only CXCL17 was stained for everyone."
    table, exclusions = _without(
        table, {"Not stained for the whole panel": table[markers].isna().any(axis=1)}
    )
    return replace(
        _read(table, clinical=["Age", *coded], molecular=markers),
        exclusions=exclusions,
        name="Liver cancer (hepatoCellular)" if every_stain else "Liver cancer, CXCL17 (hepatoCellular)",
        description="Hepatocellular carcinomas with a clinical record and tissue staining. "
        f"{note} Clinical levels keep the source's numeric codes.",
        outcome="overall survival",
        time_unit="months",
    )


_TCGA = "TCGA Research Network; outcomes from Liu et al. (2018); files from RTCGA"
_LIVER = "Li et al. (2014), through the asaur and SurvSet packages"
_POOLED = "Ganzfried et al. (2013), through the joint.Cox and SurvSet packages"

ENTRIES = (
    Entry(
        "tcga-ovarian",
        "survival",
        "Ovarian: ten proteins; age, stage, residual disease, regimen",
        _OVARIAN_FILES,
        _TCGA,
        partial(_ovarian, "TCGA ovarian", False, True),
    ),
    Entry(
        "tcga-ovarian-195",
        "survival",
        "Ovarian: the same patients with all 195 antibodies",
        _OVARIAN_FILES,
        _TCGA,
        partial(_ovarian, "TCGA ovarian, all antibodies", True, True),
    ),
    Entry(
        "tcga-ovarian-age-stage",
        "survival",
        "Ovarian: ten proteins; age and stage only",
        _OVARIAN_FILES[:2],
        _TCGA,
        partial(_ovarian, "TCGA ovarian, age and stage", False, False),
    ),
    Entry(
        "tcga-kidney", "survival", "Kidney: ten proteins; age, stage, grade", _KIDNEY_FILES, _TCGA, _kidney
    ),
    Entry("survset-ovarian", "survival", "Ovarian: 158 genes chosen on the outcome", (), _POOLED, _pooled),
    Entry("survset-liver", "survival", "Liver: 17 tissue stains", (), _LIVER, partial(_liver, True)),
    Entry(
        "survset-liver-cxcl17", "survival", "Liver: three CXCL17 stains", (), _LIVER, partial(_liver, False)
    ),
)
