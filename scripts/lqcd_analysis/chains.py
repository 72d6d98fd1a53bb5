"""Sorting results into Markov chains, also those that do not name theirs."""

import math
from collections import defaultdict
from collections.abc import Sequence

from .estimates import LEAST_SAMPLES
from .messages import AnalysisError, notice
from .origins import Origin

Chains = dict[str, list[Origin]]  # by name


def is_one_chain(these: Sequence[Origin], those: Sequence[Origin]) -> bool:
    """The plaquette of a number that both have decides it. Else the gauge files' path does, though
    a relative one may mean two runs: to join two chains costs less than to count one as two."""
    by_number = {origin.number: origin for origin in those}
    pairs = [(a, by_number[a.number]) for a in these if a.number in by_number]
    verdicts = [
        math.isclose(a.plaquette, b.plaquette, rel_tol=1e-12)
        for a, b in pairs
        if a.plaquette is not None and b.plaquette is not None
    ]
    if verdicts:
        return any(verdicts)
    if any(a.source for a in these):
        return not {a.source for a in these}.isdisjoint(b.source for b in those)
    return these[0].path.parent in {b.path.parent for b in those}


def series_of(origins: Sequence[Origin]) -> Chains:
    """By their folder and their gauge files' path, unless that splits the folder into crumbs."""
    folders: dict[str, Chains] = defaultdict(lambda: defaultdict(list))
    for origin in origins:
        folders[str(origin.path.parent)][origin.source].append(origin)
    found: Chains = {}
    for folder, series in folders.items():
        if len(series) > 1 and max(map(len, series.values())) >= LEAST_SAMPLES:
            found |= {f"{folder} ({source})": members for source, members in series.items()}
            continue
        found[folder] = [origin for members in series.values() for origin in members]
        if len(series) > 1:
            one, another, *_ = series
            notice(f"{folder}: results of {one} and of {another} are taken as one chain")
    return found


def require_same_links(chain: Sequence[Origin]) -> None:
    """Runs with one seed and replica, but different starts or steps, are different chains."""
    first: dict[int, Origin] = {}
    for origin in chain:
        if origin.plaquette is None:
            continue
        other = first.setdefault(origin.number, origin)
        if not is_one_chain([origin], [other]):
            raise AnalysisError(
                f"{other.path} and {origin.path} are both of {origin.replica}, but have different "
                "links; analyse their runs one at a time"
            )


def doubt_unnamed_ensembles(origins: Sequence[Origin]) -> None:
    """For other codes' files whose replica was given, but not their ensemble."""
    unnamed = [o for o in origins if o.replica and not {"ensembles", "couplings"} & {*o.ensemble}]
    if unnamed and (others := [o for o in origins if o.source != unnamed[0].source]):
        notice(
            f"{unnamed[0].path} does not say which ensemble it is from, so check that it is that "
            f"of {others[0].path}; the key ensemble of invert and measure names it"
        )


def sort_into_chains(origins: Sequence[Origin]) -> Chains:
    chains: Chains = {}
    for origin in origins:
        if origin.replica:
            chains.setdefault(origin.replica, []).append(origin)
    for chain in chains.values():
        require_same_links(chain)
    doubt_unnamed_ensembles(origins)
    guesses = []
    for name, series in series_of([origin for origin in origins if not origin.replica]).items():
        homes = [home for home, members in chains.items() if is_one_chain(series, members)]
        home = homes[0] if len(homes) == 1 else name
        guesses.append((series, f"part of {home}" if home in chains else "a replica of their own"))
        chains.setdefault(home, []).extend(series)
    if len(chains) > 1 or len({origin.path.parent for origin in origins}) > 1:
        for series, guess in guesses:
            notice(
                f"{len(series)} results such as {series[0].path} do not say which chain they are "
                f"from. They are taken as {guess}, so check that all are of one ensemble"
            )
    return {name: sorted(chains[name], key=lambda o: o.number) for name in sorted(chains)}


def counterparts(own: Chains, others: Chains) -> dict[str, str]:
    """For each of the own chains, its name among the others, or else a name that none has."""

    def is_named(chain: Sequence[Origin]) -> bool:
        return any(origin.replica for origin in chain)

    names = {name: name for name in own}
    for name, chain in own.items():
        free = [
            other
            for other, members in others.items()
            if other not in names.values() and not (is_named(chain) and is_named(members))
        ]
        if name in others or not free:
            continue
        same = [other for other in free if is_one_chain(chain, others[other])]
        if len(same) == 1:
            names[name] = same[0]
        elif len(own) == len(others) == 1:  # if they are two, the data will show no correlation
            names[name] = free[0]
            if (source := chain[0].source) and (expected := others[free[0]][0].source):
                notice(f"the flow is of {source}, not of {expected}: check that it is one ensemble")
        else:
            notice(f"the flow of {name} fits no chain of correlators, and counts as independent")
    return names
