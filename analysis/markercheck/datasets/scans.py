"""Two-colour scans to try the normalisation on."""

import numpy as np
import pandas as pd

from ..io.mage_tab import read_hybridisations
from ..io.scans import Scans, stack_scans
from .files import fetch


def load_swirl() -> Scans:
    """Load the four public swirl zebrafish arrays: two dye-swap pairs of a mutant against the wild type."""
    plan = read_hybridisations(fetch("SwirlSample.txt"), "wild type")
    return stack_scans([fetch(name) for name in plan.arrays["file"]], plan, fetch("fish.gal"), "Name")


def simulate_scans(n_spots: int = 5_000, *, rng: int = 0) -> Scans:
    """Simulate a dye-swap pair with a curved dye bias, in which every twentieth probe is doubled."""
    random = np.random.default_rng(rng)
    targets = {"file": ["1.gpr", "2.gpr"], "Cy5": ["simulated", "pool"], "Cy3": ["pool", "simulated"]}
    level = random.normal(9, 2, (n_spots, 1)).clip(3, 15)
    doubled = np.arange(n_spots)[:, None] % 20 == 0
    ratio = doubled * [1, -1] + 0.03 * (level - 11) ** 2 - 0.6 + random.normal(0, 0.15, (n_spots, 2))
    noise = random.normal(100, 10, (4, n_spots, 2))
    spots = pd.DataFrame({"probe": np.arange(n_spots).astype(str), "gene": None})
    red, green = noise[0] + 2 ** (level + ratio / 2), noise[1] + 2 ** (level - ratio / 2)
    return Scans(red, green, noise[2], noise[3], spots, read_hybridisations(pd.DataFrame(targets), "pool"))
