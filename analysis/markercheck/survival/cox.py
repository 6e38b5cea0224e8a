"""Cox's proportional-hazards model, and the logistic model that takes its place for a yes/no outcome."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from .._kernels.newton import CONVERGED, FLAT, evaluate, maximise, new_solver
from ..cohort import Cohort, clinical_snapshot
from ..display import Shown
from ..errors import InputError, name_some
from ..estimates import Z_95
from ..model import NAMES, Model, linear_predictor
from ..parallel import single_threaded
from ..summarising import new_model
from .concordance import Concordance, concordance_in
from .problem import check_fittable, prepare


@dataclass(frozen=True, eq=False, repr=False)
class CoxFit(Shown):
    """A model in the patients it was fitted to. `model` is the part that can be applied elsewhere.

    With a competing event its hazards are cause-specific. For a yes/no outcome it is a logistic model, with
    `odds_ratios` in place of `hazard_ratios`, and its c-index is the AUC.

    Attributes
    ----------
    coefficients : Series
        Log hazard ratios, or log odds ratios, for one unit of each design column.
    log_likelihood, null_log_likelihood : float
        The log likelihood (Cox's is partial) at the fit, and with every coefficient zero.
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
            inverse = (
                directions / np.maximum(curvatures, FLAT * self.cohort.n_informative / 100) @ directions.T
            )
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
        """Each patient's log hazard or odds ratio against the average patient."""
        return linear_predictor(self.cohort.design.matrix, self.centre, self.coefficients.to_numpy())

    @cached_property
    def pairs(self) -> Concordance:
        """The apparent c-index with its pair counts."""
        return concordance_in(self.cohort.observed, self.risk)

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
    def ratio_name(self) -> str:
        """What the exponential of a coefficient is, and its heading: ``hazard_ratio`` or ``odds_ratio``."""
        return "odds_ratio" if self.cohort.yes_no else "hazard_ratio"

    @property
    def ratios(self) -> pd.DataFrame:
        """Whichever it has of `hazard_ratios` and `odds_ratios`."""
        return self.wald_table(self.coefficients, self.standard_errors)

    @property
    def hazard_ratios(self) -> pd.DataFrame:
        """Hazard ratios with Wald 95% intervals and p-values."""
        if self.cohort.yes_no:
            raise InputError("A yes/no outcome has no hazard ratios. Ask for odds_ratios.")
        return self.ratios

    @property
    def odds_ratios(self) -> pd.DataFrame:
        """For a yes/no outcome, odds ratios with Wald 95% intervals and p-values."""
        if not self.cohort.yes_no:
            raise InputError("A time to an event has no odds ratios. Ask for hazard_ratios.")
        return self.ratios

    def wald_table(self, beta: pd.Series, error: pd.Series) -> pd.DataFrame:
        """Lay out any log ratios and their standard errors as in `ratios`."""
        margin = Z_95 * error
        with np.errstate(over="ignore"):
            ratios = {
                self.ratio_name: np.exp(beta),
                "lower": np.exp(beta - margin),
                "upper": np.exp(beta + margin),
            }
        return pd.DataFrame(
            {"coefficient": beta, "se": error, **ratios, "p": 2 * special.ndtr(-abs(beta) / error)}
        )

    def contrast(self, variable: str, values: Sequence[object], against: object) -> pd.DataFrame:
        """Compare some values or levels of one variable with another, all else being equal.

        This is how to read a spline. The table is as in `ratios`, with a row for each value.
        """
        encoder, [variable] = self.cohort.encoder, self.cohort.resolve([variable])
        twins = np.repeat(encoder.values[:, :1], len(values) + 1, axis=1)
        twins[encoder.names.get_loc(variable)] = encoder.as_numbers(
            pd.Series([against, *values], name=variable)
        )
        design = encoder.encode(twins)
        weights = np.where(design.variables == variable, design.matrix[1:] - design.matrix[0], 0)
        error = np.sqrt(np.maximum((weights @ self.covariance.to_numpy() * weights).sum(axis=1), 0))
        error[weights[:, self.coefficients.index.isin(self.diverged)].any(axis=1)] = np.inf
        beta = pd.Series(weights @ self.coefficients.to_numpy(), pd.Index(values, name=variable))
        return self.wald_table(beta, pd.Series(error, beta.index))

    @cached_property
    def model(self) -> Model:
        """The fitted model without its patients, as `fit_model` gives it."""
        cohort, competing = self.cohort, None
        if cohort.competing is not None and cohort.competing.any():
            try:
                competing = fit_cox(cohort.for_competing_event(), self.ties).coefficients
            except InputError as error:
                raise InputError(f"The competing event cannot be modelled. {error}") from error
        return new_model(cohort, self.coefficients, self.ties, competing)

    def predict(self, cohort: Cohort | pd.DataFrame) -> np.ndarray:
        """Give the risks of any patients with the same variables. A gap takes the fitted cohort's mean."""
        design = self.cohort.encoder.apply(cohort.data if isinstance(cohort, Cohort) else cohort)
        return linear_predictor(design.matrix, self.centre, self.coefficients.to_numpy())

    def _summary(self) -> str:
        warning = f" Coefficients that run to infinity: {name_some(self.diverged)}." if self.diverged else ""
        cohort, index = self.cohort, "AUC" if self.cohort.yes_no else "c-index"
        return (
            f"{NAMES[cohort.observed.kind]} of {len(cohort)} patients and {cohort.n_events} events; "
            f"{index} {self.concordance:.3f} (SE {self.concordance_se:.3f}).{warning}"
        )

    def _table(self) -> pd.DataFrame:
        return self.ratios


def fit_cox(cohort: Cohort, ties: str = "breslow") -> CoxFit:
    """Fit a Cox model to all of a cohort's variables. Use ``cohort.select("clinical")`` for one block.

    A competing event counts as a censoring, so hazards are cause-specific. A yes/no outcome gets a
    logistic model, with an intercept for each stratum: see its `odds_ratios`.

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
    """Fit the model that suits the outcome, and keep only what predicting needs: no patient.

    It is a Cox model, a cause-specific Cox model for each of two competing events, or a logistic model.
    `ties` is as for `fit_cox`.
    """
    return fit_cox(cohort, ties).model


@dataclass(frozen=True)
class LikelihoodRatioTest:
    """Twice the gain in log-likelihood, its degrees of freedom and its chi-squared p-value."""

    statistic: float
    df: int
    pvalue: float


def likelihood_ratio_test(cohort: Cohort, ties: str = "breslow") -> LikelihoodRatioTest:
    """Test the molecular block, given the clinical one, by large-sample theory, in `fit_cox`'s models."""
    if not cohort.molecular:
        raise InputError("The cohort has no molecular variables to test.")
    return compare_nested(fit_cox(cohort, ties), fit_cox(clinical_snapshot(cohort), ties))


def compare_nested(combined: CoxFit, clinical: CoxFit) -> LikelihoodRatioTest:
    """Test a fit against one of the same patients that has only some of its columns."""
    gain = max(2 * (combined.log_likelihood - clinical.log_likelihood), 0.0)
    df = len(combined.coefficients) - len(clinical.coefficients)
    return LikelihoodRatioTest(gain, df, float(special.chdtrc(df, gain)))
