"""The allowance for making several tests."""

import pandas as pd


def holm(pvalues: pd.Series) -> pd.Series:
    """Correct p-values for their number by Holm's method; missing ones do not count."""
    from statsmodels.stats.multitest import multipletests

    known = pvalues.astype(float).dropna()
    corrected = multipletests(known, method="holm")[1] if len(known) else known
    return pd.Series(corrected, known.index).reindex(pvalues.index)
