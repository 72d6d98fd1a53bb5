"""What the parameters of domain-wall and overlap quarks mean for their correlators."""

from collections.abc import Sequence

from .messages import AnalysisError
from .origins import Facts

DOMAIN_WALL, OVERLAP = "domain-wall", "overlap"
OF_OPERATOR = "action", "height", "slices", "b", "c", "stout_steps", "stout_rho"


def is_chiral(quark: Facts) -> bool:
    return quark.get("action") in (DOMAIN_WALL, OVERLAP)


def refuse_chiral(quarks: Sequence[Facts], what: str) -> None:
    if actions := [quark["action"] for quark in quarks if is_chiral(quark)]:
        raise AnalysisError(f"{what} is not normalised for {actions[0]} quarks, so it is refused")


def require_one_operator(first: Facts, second: Facts) -> None:
    """Only then does a chiral rotation of one into the other have a Ward identity."""
    if keys := [key for key in OF_OPERATOR if first.get(key) != second.get(key)]:
        raise AnalysisError(
            "the Ward identity of a decay constant needs chiral quarks that differ only in their "
            f"mass, but these differ in {keys[0]}"
        )


def propagator_factor(quark: Facts) -> float:
    """Turns S, away from its source, into (D_c + m)^-1, where D_c anticommutes with gamma5 up to
    the residual mass. A domain-wall propagator is that already. The overlap operator is
    D = (1 - D_0 / (2 M)) (D_c + m), so (D_c + m)^-1 = (S - 1 / (2 M)) / (1 - m / (2 M))."""
    if quark["action"] == DOMAIN_WALL:
        return 1.0
    return float(1 / (1 - quark["mass"] / (2 * quark["height"])))
