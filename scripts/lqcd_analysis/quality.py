"""Whether a fit describes its points."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyerrors as pe
from scipy import stats

from .estimates import deviations_of, freedom_of, with_error
from .messages import notice

LEAST_P_VALUE = 0.01
GOOD_P_VALUE, GOOD_RATIO = 0.05, 2.0  # which an automatic range has to reach
LEAST_FREEDOM = 10  # of an error, so that few configurations excuse no chi2/exp above 10.1
NO_PLATEAU, UNTESTED, NO_SIGNAL = "no plateau", "too few times to test", "no signal"


class Quality(NamedTuple):
    ratio: float  # chi^2 over what is expected of it
    p_value: float

    @property
    def flaw(self) -> str:
        if np.isnan(self.p_value):
            return UNTESTED
        return NO_PLATEAU if self.p_value < LEAST_P_VALUE else ""

    @property
    def is_good(self) -> bool:
        """Strong correlations leave about one degree of freedom, at which a ratio of 5 is still
        no flaw. So the p-value alone would not do."""
        return self.p_value > GOOD_P_VALUE and self.ratio < GOOD_RATIO

    def findings(self, times: Sequence[int], flaw: str | None = None) -> dict[str, Any]:
        mark = self.flaw if flaw is None else flaw
        return {"times": times, "chi2/exp": self.ratio, "p_value": self.p_value, "mark": mark}

    def voice_doubt(self, name: str) -> None:
        if self.flaw == NO_PLATEAU:
            notice(
                f"{name}: {NO_PLATEAU}; chi2/exp is {self.ratio:.2f}, with a p-value of "
                f"{self.p_value:.1g}. Its error does not cover that, so try later times"
            )
        elif self.flaw:
            notice(f"{name}: {UNTESTED} whether there is a plateau")


def quality_of(points: Sequence[pe.Obs], fitted: Sequence[pe.Obs], parameters: int) -> Quality:
    """Of an uncorrelated fit to correlated points; Bruno and Sommer, arXiv:2209.14188.

    chi^2 is distributed as sum_i lambda_i z_i^2, with normal z and the eigenvalues of the
    residuals' covariance C. That is close to a chi^2 of (tr C)^2 / tr C^2 degrees of freedom
    (Satterthwaite, Biometrics Bulletin 2, 110). As C is estimated too, the ratio follows an F."""
    if len(points) <= parameters:
        return Quality(np.nan, np.nan)
    residuals = [with_error((y - f) / y.dvalue) for y, f in zip(points, fitted, strict=True)]
    chi2 = sum(residual.value**2 for residual in residuals)
    errors = np.array([residual.dvalue for residual in residuals])
    if chi2 < 1e-12 or not errors.any():  # only rounding is left to compare
        return Quality(0.0, 1.0) if chi2 < 1e-12 else Quality(np.inf, 0.0)
    rows = np.array([np.concatenate(deviations_of(residual)) for residual in residuals])
    rows *= (errors / np.maximum(np.linalg.norm(rows, axis=1), 1e-300))[:, None]
    expected = errors @ errors
    freedom = expected**2 / np.sum((rows @ rows.T) ** 2)
    samples = np.average([freedom_of(residual) for residual in residuals], weights=errors**2)
    p_value = stats.f.sf(chi2 / expected, freedom, freedom * max(samples, LEAST_FREEDOM))
    return Quality(chi2 / expected, float(p_value))
