"""Cox's proportional-hazards model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from .._kernels.newton import CONVERGED, FLAT, evaluate, maximise, new_solver
from ..cohort import Cohort
from ..display import Shown
from ..errors import InputError, name_some
from ..model import Model, linear_predictor
from ..pairs import Concordance
from ..parallel import single_threaded
from .problem import check_fittable, prepare


@dataclass(frozen=True, eq=False, repr=False)
class CoxFit(Shown):
    """A Cox model in the patients it was fitted to. `model` is the part that can be applied elsewhere.

    Attributes
    ----------
    coefficients : Series
        Log hazard ratios for one unit of each design column.
    log_likelihood, null_log_likelihood : float
        The log partial likelihood at the fit, and with every coefficient zero.
    """

    cohort: Cohort
    ties: str
    coefficients: pd.Series
    log_likelihood: float
    null_log_likelihood: float
    converged: bool
    information: np.ndarray  # Of the standardised columns.
    centre: np.ndarray
    scale: np.ndarray

    @cached_property
    def covariance(self) -> pd.DataFrame:
        """The coefficients' covariance: the inverse of the information matrix."""
        with single_threaded():
            curvatures, directions = np.linalg.eigh(self.information)
            inverse = directions / np.maximum(curvatures, FLAT * self.cohort.n_events / 100) @ directions.T
        names = self.coefficients.index
        return pd.DataFrame(inverse / np.outer(self.scale, self.scale), names, names)

    @cached_property
    def diverged(self) -> tuple[str, ...]:
        """The columns whose coefficient runs to infinity, as for a level with no events.

        The order of the risks is still right; the size of such a coefficient means nothing.
        """
        if self.converged:
            return ()
        variances = np.diag(self.covariance) * self.scale**2
        return tuple(self.coefficients.index[variances > min(1e4, variances.max() / 2)])

    @cached_property
    def risk(self) -> np.ndarray:
        """Each patient's log hazard ratio against the average patient."""
        return linear_predictor(self.cohort.design.matrix, self.centre, self.coefficients.to_numpy())

    @cached_property
    def pairs(self) -> Concordance:
        """The apparent c-index with its pair counts."""
        return self.cohort.observed.concordance(self.risk)

    @property
    def concordance(self) -> float:
        """The apparent c-index: that of the patients the model was fitted to."""
        return self.pairs.value

    @property
    def concordance_se(self) -> float:
        """The standard error of `concordance`."""
        return self.pairs.standard_error

    @property
    def standard_errors(self) -> pd.Series:
        """The coefficients' standard errors; infinite where one diverged."""
        errors = pd.Series(np.sqrt(np.diag(self.covariance)), self.coefficients.index, name="se")
        return errors.mask(errors.index.isin(self.diverged), np.inf)

    @property
    def hazard_ratios(self) -> pd.DataFrame:
        """Hazard ratios with Wald 95% intervals and p-values."""
        beta, error = self.coefficients, self.standard_errors
        margin = special.ndtri(0.975) * error
        with np.errstate(over="ignore"):
            ratios = {
                "hazard_ratio": np.exp(beta),
                "lower": np.exp(beta - margin),
                "upper": np.exp(beta + margin),
            }
        return pd.DataFrame(
            {"coefficient": beta, "se": error, **ratios, "p": 2 * special.ndtr(-abs(beta) / error)}
        )

    @cached_property
    def model(self) -> Model:
        """The fitted model without its patients."""
        terms, outcome = self.cohort.encoder.without_patients(), self.cohort.observed
        baseline = outcome.baseline(self.risk, self.ties)
        return Model(terms, self.coefficients, self.centre, baseline, outcome.time.max())

    def predict(self, cohort: Cohort | pd.DataFrame) -> np.ndarray:
        """Give the risks of any patients with the same variables. A gap takes the fitted cohort's mean."""
        return self.model.risk(cohort.data if isinstance(cohort, Cohort) else cohort).to_numpy()

    def _summary(self) -> str:
        warning = f" Coefficients that run to infinity: {name_some(self.diverged)}." if self.diverged else ""
        return (
            f"Cox model of {len(self.cohort)} patients and {self.cohort.n_events} events; "
            f"c-index {self.concordance:.3f} (SE {self.concordance_se:.3f}).{warning}"
        )

    def _table(self) -> pd.DataFrame:
        return self.hazard_ratios


def fit_cox(cohort: Cohort, ties: str = "breslow") -> CoxFit:
    """Fit a Cox model to all of a cohort's variables. Use ``cohort.select("clinical")`` for one block.

    Parameters
    ----------
    cohort : Cohort
    ties : {"breslow", "efron"}
        How events at one time are handled.

    Raises
    ------
    InputError
        If there are no events, no fewer columns than events, or a constant or collinear column.
    """
    problem = prepare(cohort, ties)
    null_value = check_fittable(problem)
    x, names = problem.filled(), pd.Index(problem.cohort.design.columns)
    beta, solver = np.zeros(len(x)), new_solver(problem.sets, len(x))
    converged = maximise(x, beta, problem.sets, solver, False)[1] == CONVERGED
    if converged:
        maximise(x, beta, problem.sets, solver, False)  # One fresh Newton step gives the last digits.
    value = evaluate(x, beta, problem.sets, solver)
    coefficients = pd.Series(beta / problem.scale, names, name="coefficient")
    fitted = solver.information, problem.centre, problem.scale
    return CoxFit(problem.cohort, ties, coefficients, value, null_value, converged, *fitted)


def fit_model(cohort: Cohort, ties: str = "breslow") -> Model:
    """Fit a model as `fit_cox` does, and keep only what predicting needs: no patient."""
    return fit_cox(cohort, ties).model


@dataclass(frozen=True)
class LikelihoodRatioTest:
    """Twice the gain in log-likelihood, its degrees of freedom and its chi-squared p-value."""

    statistic: float
    df: int
    pvalue: float


def likelihood_ratio_test(cohort: Cohort, ties: str = "breslow") -> LikelihoodRatioTest:
    """Test the molecular block, given the clinical one, by large-sample theory."""
    if not cohort.molecular:
        raise InputError("The cohort has no molecular variables to test.")
    return compare_nested(fit_cox(cohort, ties), fit_cox(cohort.select("clinical"), ties))


def compare_nested(combined: CoxFit, clinical: CoxFit) -> LikelihoodRatioTest:
    """Test a fit against one of the same patients that has only some of its columns."""
    gain = max(2 * (combined.log_likelihood - clinical.log_likelihood), 0.0)
    df = len(combined.coefficients) - len(clinical.coefficients)
    return LikelihoodRatioTest(gain, df, float(special.chdtrc(df, gain)))
