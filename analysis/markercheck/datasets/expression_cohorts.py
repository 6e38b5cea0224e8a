"""The catalogue's expression cohorts, with their labels under plain names."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from ..io.expression import Expression
from ..io.r_files import read_expression_sets
from .files import derived, read_survset

DAYS_IN_MONTH = 365.25 / 12
CONSENSUS_STUDIES = ("GSE9891", "TCGA", "GSE49997", "GSE17260", "GSE26193")

_HISTOLOGY = {"ser": "serous", "endo": "endometrioid", "clearcell": "clear cell"}
_STAND_IN = "It stands in for the Leuven patients of Gevaert et al., whose data are not included."


def _cohort(name: str, values: pd.DataFrame, samples: pd.DataFrame) -> Expression:
    samples = samples.dropna(axis=1, how="all").rename_axis("sample")
    values = values[samples.index].rename_axis(index="gene", columns="sample")
    study = "" if "study" in samples else name.upper()
    return Expression(values, samples, description=_STAND_IN, study=study)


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


def _curated(name: str) -> Expression:
    ((values, record, _),) = derived(f"{name.upper()}_eset.rda", read_expression_sets).values()
    samples = _curated_samples(record)

    def submitted(key: str) -> pd.Series:
        return record["uncurated_author_metadata"].str.extract(rf"{key}: ?(.*?)///", expand=False)

    if name == "gse51088":
        samples["tcga_id"] = submitted("tcga id")
        other_tissue = ~samples["tissue"].isin(["tumour", "healthy"])
        return _cohort(name, values, samples).without({"benign, borderline or metastatic": other_tissue})
    if name == "gse30009":
        samples["platinum"] = submitted("platinum sensitivity").mask(lambda answer: answer == "unknown")
        samples["site"] = record["alt_sample_name"].str[:2].map({"US": "US", "No": "Norway"})
    elif name == "gse8842":
        samples["relapse_days"] = submitted(r"Progression Free Survival\(days\)").astype(float)
        samples["relapse_event"] = samples["recurrence"].map({"yes": 1.0, "no": 0.0})
    return _cohort(name, values, samples)


def _consensus() -> Expression:
    studies = derived("consensusOV_sysdata.rda", read_expression_sets)
    matrices, sheets = [], []
    for study in CONSENSUS_STUDIES:
        values, record, features = studies[f"esets.rescaled.classified.filteredgenes${study}"]
        matrices.append(values)
        sheet = _curated_samples(record).assign(study=study)
        sheet["relapse_days"] = record["days_to_tumor_recurrence"]
        sheet["relapse_event"] = sheet["recurrence"].map({"yes": 1.0, "no": 0.0})
        sheets.append(sheet)
    shared = pd.concat(matrices, axis=1, join="inner").rename(index=features["gene"]).sort_index()
    return _cohort("consensus-ovarian", shared, pd.concat(sheets)).with_early_event(365)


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
    return _cohort("survset-ovarian-genes", values, pd.DataFrame(columns)).with_early_event(365)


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
        time: numbers("time") * DAYS_IN_MONTH,
        event: numbers("event"),
    }
    if "fac_histology" in record:
        columns["histology"] = record["fac_histology"].astype(str)
    cohort = _cohort(name, values, pd.DataFrame(columns))
    return cohort.with_early_event(36 * DAYS_IN_MONTH, time=time, event=event)


LOADERS: dict[str, Callable[[], Expression]] = {
    **{name: partial(_curated, name) for name in ("gse12470", "gse51088", "gse30009", "gse8842")},
    "gse4335": partial(_breast, "gse4335", "fac_er_status", "os"),
    "gse1992": partial(_breast, "gse1992", "fac_er_positive", "relapse"),
    "gse3143": partial(_breast, "gse3143", "fac_erlev", "os"),
    "survset-ovarian-genes": _survset_ovarian,
    "consensus-ovarian": _consensus,
}
