"""The catalogue's expression cohorts, with their labels under plain names."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from ..io.expression import Expression
from ..io.expression_set import read_expression_sets
from ..times import DAYS_IN
from .files import derived, read_survset

CONSENSUS_STUDIES = ("GSE9891", "TCGA", "GSE49997", "GSE17260", "GSE26193")

_HISTOLOGY = {"ser": "serous", "endo": "endometrioid", "clearcell": "clear cell"}


def _cohort(values: pd.DataFrame, samples: pd.DataFrame) -> Expression:
    samples = samples.dropna(axis=1, how="all").rename_axis("sample")
    return Expression(values[samples.index].rename_axis(index="gene", columns="sample"), samples)


def _curated_samples(record: pd.DataFrame) -> pd.DataFrame:
    """Rename the columns that curatedOvarianData gives every study."""
    figo = record["tumorstage"].map({1: "I", 2: "II", 3: "III", 4: "IV"})
    stage = figo.map({"I": "early", "III": "advanced", "IV": "advanced"})
    stage = stage.mask(figo.isna() & (record["summarystage"] == "late"), "advanced")
    columns = {
        "tissue": record["sample_type"].map(lambda kind: "tumour" if kind == "tumor" else kind),
        "group": stage.mask(record["sample_type"] == "healthy", "healthy"),
        "stage": stage,
        "figo": figo,
        "age": record["age_at_initial_pathologic_diagnosis"].astype(float),
        "histology": record["histological_type"].map(lambda kind: _HISTOLOGY.get(kind, kind)),
        "grade": record["grade"].map({1: "1", 2: "2", 3: "3", 4: "4"}),
        "debulking": record["debulking"],
        "recurrence": record["recurrence_status"].map({"recurrence": "yes", "norecurrence": "no"}),
        "os_days": record["days_to_death"].astype(float),
        "os_event": record["vital_status"].map({"deceased": 1.0, "living": 0.0}),
    }
    return pd.DataFrame(columns)


def _curated(study: str) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Give one of curatedOvarianData's studies: its values, its samples and its whole record."""
    ((values, record, _),) = derived(f"{study}_eset.rda", read_expression_sets).values()
    return values, _curated_samples(record), record


def _submitted(record: pd.DataFrame, key: str) -> pd.Series:
    return record["uncurated_author_metadata"].str.extract(rf"{key}: ?(.*?)///", expand=False)


def _gse51088() -> Expression:
    values, samples, record = _curated("GSE51088")
    samples["tcga_id"] = _submitted(record, "tcga id")
    other_tissue = ~samples["tissue"].isin(["tumour", "healthy"])
    return _cohort(values, samples).without({"benign, borderline or metastatic": other_tissue})


def _gse30009() -> Expression:
    values, samples, record = _curated("GSE30009")
    samples["platinum"] = _submitted(record, "platinum sensitivity").mask(lambda answer: answer == "unknown")
    samples["site"] = record["alt_sample_name"].str[:2].map({"US": "US", "No": "Norway"})
    return _cohort(values, samples)


def _gse8842() -> Expression:
    values, samples, record = _curated("GSE8842")
    days = _submitted(record, r"Progression Free Survival\(days\)").astype(float)
    return _cohort(values, _with_relapse(samples, days))


def _with_relapse(samples: pd.DataFrame, days: pd.Series) -> pd.DataFrame:
    return samples.assign(relapse_days=days, relapse_event=samples["recurrence"].map({"yes": 1.0, "no": 0.0}))


def _consensus() -> Expression:
    studies = derived("consensusOV_sysdata.rda", read_expression_sets)
    matrices, sheets = [], []
    for study in CONSENSUS_STUDIES:
        values, record, features = studies[f"esets.rescaled.classified.filteredgenes${study}"]
        matrices.append(values)
        sheet = _curated_samples(record).assign(study=study)
        sheets.append(_with_relapse(sheet, record["days_to_tumor_recurrence"]))
    shared = pd.concat(matrices, axis=1, join="inner").rename(index=features["gene"]).sort_index()
    return _cohort(shared, pd.concat(sheets)).with_early_event(365)


def _installed(dataset: str, prefix: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Split a SurvSet table into genes x samples and the other columns."""
    table = read_survset(dataset)
    table.index = pd.Index(f"{dataset}-" + table["pid"].astype(str))
    is_gene = table.columns.str.startswith(prefix)
    values = table.loc[:, is_gene].T.astype(float)
    # Some tables spell HLA-A as HLA_A.
    values.index = values.index.str.removeprefix(prefix).str.replace("_", "-")
    return values, table.loc[:, ~is_gene]


def _survset_ovarian() -> Expression:
    values, record = _installed("dataOvarian1", "num_")
    # The table numbers its studies; joint.Cox names them, in this order, for its sister table dataOvarian.
    studies = {4: "GSE17260", 9: "GSE30161", 13: "GSE9891", 16: "TCGA"}
    columns = {
        "study": record["fac_group"].astype(int).map(studies),
        "debulking": record["fac_debulk"].astype(int).map({0: "optimal", 1: "suboptimal"}),
        "relapse_days": record["time"].astype(float),
        "relapse_event": record["event"].astype(float),
    }
    return _cohort(values, pd.DataFrame(columns)).with_early_event(365)


def _breast(name: str, receptor: str, outcome: str) -> Expression:
    values, record = _installed(name, "num_HS_")

    def numbers(column: str) -> pd.Series:
        codes = record.get(column, pd.Series(index=record.index)).astype(str)
        return pd.to_numeric(codes, errors="coerce").astype(float)  # missing is "na", "x" or "missing"

    time, event = f"{outcome}_days", f"{outcome}_event"
    columns = {
        "er": numbers(receptor).clip(upper=1).map({0: "negative", 1: "positive"}),
        "age": numbers("num_age"),
        "grade": numbers("fac_grade").map({1: "1", 2: "2", 3: "3"}),
        "nodes": numbers("fac_node_status").clip(upper=1).map({0: "negative", 1: "positive"}),
        time: numbers("time") * DAYS_IN["month"],
        event: numbers("event"),
    }
    if "fac_histology" in record:
        columns["histology"] = record["fac_histology"].astype(str)
    cohort = _cohort(values, pd.DataFrame(columns))
    return cohort.with_early_event(36 * DAYS_IN["month"], time=time, event=event)


LOADERS: dict[str, Callable[[], Expression]] = {
    "gse12470": lambda: _cohort(*_curated("GSE12470")[:2]),
    "gse51088": _gse51088,
    "gse30009": _gse30009,
    "gse8842": _gse8842,
    "gse4335": partial(_breast, "gse4335", "fac_er_status", "os"),
    "gse1992": partial(_breast, "gse1992", "fac_er_positive", "relapse"),
    "gse3143": partial(_breast, "gse3143", "fac_erlev", "os"),
    "survset-ovarian-genes": _survset_ovarian,
    "consensus-ovarian": _consensus,
}
