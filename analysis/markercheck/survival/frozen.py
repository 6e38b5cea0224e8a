"""What a frozen model needs of a new cohort, and when it can give chances there."""

from ..cohort import Cohort
from ..model import Model
from .horizon import near_median_event

# A model, or the name of the variable that holds what it predicted.
Frozen = Model | str


def variables_of(model: Frozen) -> tuple[str, ...]:
    """Name the variables that a model needs, or else the one that holds its predictions."""
    return model.clinical + model.molecular if isinstance(model, Model) else (model,)


def why_no_chances(models: dict[str, Frozen], cohort: Cohort, horizon: float | None) -> str:
    """Say why the models can only rank these patients; nothing if they can give chances too."""
    combined = models["combined"]
    if isinstance(combined, str) and not cohort.data[combined].between(0, 1).all():
        return "The ready-made values are scores. If they are percentages, divide them by 100."
    for model in models.values():
        if isinstance(model, str):
            if horizon is None and not cohort.yes_no:
                return "Set horizon to the time that the ready-made risks are for."
        elif model.baseline is None:
            return "The model's file gives no baseline risk."
        elif model.stratified and not (
            cohort.strata is not None and set(map(str, cohort.strata)) <= set(model.file.baseline[1])
        ):
            return "The model has a baseline risk only for its own strata, and these patients are in others."
        elif model.follow_up and not model.horizons and not 1 / 8 < model.follow_up / cohort.time.max() < 8:
            return (
                f"Follow-up runs to {model.follow_up:.4g} in one cohort and {cohort.time.max():.4g} in the "
                "other, so their times seem to be in different units. Convert the new patients' times or, "
                "if the unit is the same, set censor_at."
            )
    return ""


def usual_horizon(models: dict[str, Frozen], cohort: Cohort) -> float | None:
    """Take the end of a follow-up that was cut short, or else a round time near the median event."""
    timed = [model for model in models.values() if isinstance(model, Model) and model.follow_up]
    if cohort.yes_no or len(timed) < len(models):
        return None
    events, last = cohort.time[cohort.event], cohort.time.max()
    wanted = last if (cohort.time == last).mean() > 0.1 else near_median_event(cohort.observed)
    if typed := [set(model.horizons) for model in timed if model.horizons]:
        known = sorted(set.intersection(*typed))
        times = [time for time in known if events.min() <= time <= last] or known
        return min(times, key=lambda time: abs(time - wanted), default=None)
    return float(min(wanted, *(model.follow_up or last for model in timed)))
