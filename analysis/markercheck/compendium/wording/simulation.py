"""Phrases that the simulation chapters share."""

import pandas as pd

from ..text import interval, percent


def rate_text(row: pd.Series) -> str:
    """Write a row of `Simulation.rates` as ``4.9% (3.6% to 6.4%)``."""
    return f"{percent(row['rate'], 1)} ({interval(row['lower'], row['upper'], 1, percentage=True)})"
