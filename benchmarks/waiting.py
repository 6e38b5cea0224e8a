"""Times what a user waits for, by the clock."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import markercheck as mc

COMPILE = ["-c", "from markercheck.shuffle.warm_up import warm_up; warm_up()"]
RUN = ["-m", "markercheck", "run"]


def simulated_patients(folder: Path) -> list[str]:
    """Save 339 simulated patients with 20 markers, and give the options that describe them."""
    cohort = mc.simulate_cohort(rng=0)
    cohort.data.assign(days=cohort.time, event=cohort.event).to_csv(folder / "patients.csv")
    parameters = {"data": "patients.csv", "time": "days", "event": "event"}
    parameters |= {"clinical": ",".join(cohort.clinical), "molecular": ",".join(cohort.molecular)}
    return [word for name, value in parameters.items() for word in ("-p", name, value)]


def waits(folder: Path, environment: dict[str, str]) -> Iterator[dict]:
    """Run each command once, in the order in which a new user meets them."""
    commands = {
        "Compiling, on first use": COMPILE,
        "An added-value report, 339 patients and 20 markers": [
            *RUN,
            "added-value",
            *simulated_patients(folder),
        ],
        "An independent-validation report, on its example cohorts": [*RUN, "independent-validation"],
    }
    for wait, words in commands.items():
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, *words], cwd=folder, env=environment, check=True, stdout=subprocess.PIPE
        )
        yield {"wait": wait, "seconds": time.perf_counter() - started}
