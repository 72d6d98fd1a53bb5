"""Which results of a chain are left out as thermalisation."""

from collections.abc import Sequence
from pathlib import Path

from .files import DamageError
from .messages import AnalysisError, in_words, notice
from .origins import Origin, require_one_ensemble
from .runs import read_run

KEEP = "--keep-thermalising"


def last_in_history(path: Path, result: Origin) -> int:
    """-1 unless it is the history of that result's chain."""
    try:
        run = read_run(path)
        require_one_ensemble([result, run.origin])
    except (FileNotFoundError, NotADirectoryError):
        return -1
    except OSError as error:
        raise AnalysisError(f"{in_words(error)}. Only {KEEP} can do without this history") from None
    except DamageError as error:
        notice(f"only the results tell what was thermalising, and not the run's history: {error}")
        return -1
    except AnalysisError:  # another run has taken its place
        return -1
    return run.last_thermalising if run.origin.replica == result.replica else -1


def last_thermalising(chain: Sequence[Origin]) -> int:
    """A later stretch of thermalising may lie between two results. Only the history shows that."""
    histories = {Path(o.source).with_name("history.h5"): o for o in chain if o.source and o.replica}
    in_histories = [last_in_history(path, result) for path, result in histories.items()]
    return max([-1, *in_histories, *(origin.number for origin in chain if origin.thermalising)])


def say_left_out(where: str, how_many: int, unit: str, last: int) -> None:
    if how_many:
        notice(
            f"{where}: {how_many} {unit} are left out, since trajectory {last} was thermalising; "
            f"{KEEP} keeps them"
        )
