"""An output folder as data frames. It needs the extra `pandas`."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas

_FORMAT = 1
_BULKY = ("calls", "messages", "history", "opening", "gold.steps", "log")
# These hold the agent's or the task's own keys, which would each become a column.
_WHOLE = ("opening", "gold.answer")
# JSON writes 1.0 as 1, so these names say which columns are not whole numbers.
_EPISODE_FLOATS = re.compile(r".*_(s|usd)|stands_for")
_SCORE_FLOATS = re.compile(r"(score|strict|exact_match).*|.*_usd")


def read_episodes(out: str | os.PathLike[str], *, transcripts: bool = False) -> "pandas.DataFrame":
    """Return a row for each line of an output folder's episodes.jsonl.

    Nested fields become columns such as `usage.agent.input_tokens`, and `steps` counts
    the calls. An episode with no score has NA, never 0. Calls, messages and the like
    are most of the file, and are kept only with transcripts.
    """
    _summary(out)
    path, rows = Path(out, "episodes.jsonl"), []
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            episode = _parse(line, f"{path}:{number}")
            episode["steps"] = len(episode.get("calls") or [])
            rows.append({k: v for k, v in _flat(episode) if transcripts or k not in _BULKY})
    first = ("agent", "task", "capability", "domain", "epoch", "status", "score", "strict")
    return _frame(rows, first, _EPISODE_FLOATS)


def read_scores(out: str | os.PathLike[str]) -> "pandas.DataFrame":
    """Return summary.json's figures: a row for each agent overall, whose `capability`
    is NA, and one for each of its capabilities.

    These are the scores to quote, unless `failed_in` names a run whose failures alone
    were played. A mean over episodes leaves out weights and holes.
    """
    rows, summary = [], _summary(out)
    settings = summary["manifest"]["settings"]
    part = dict(_flat({key: settings[key] for key in ("sample", "failed_in") if key in settings}))
    for agent in summary["agents"]:
        for figures in [agent["overall"], *(agent["capabilities"] or [])]:
            row = {"agent": agent["agent"], "capability": figures.get("capability")}
            for name in ("score", "strict"):
                rate, bounds = figures[name] or {}, figures[f"{name}_bounds"] or {}
                row[name] = rate.get("value")
                row |= {f"{name}.{end}": rate.get(end) for end in ("low", "high")}
                row |= {f"{name}_bounds.{end}": bounds.get(end) for end in ("lower", "upper")}
            kept = ("complete", "exact_match", "coverage", "usage")
            rows.append(row | dict(_flat({name: figures[name] for name in kept})) | part)
    return _frame(rows, ("agent", "capability", "score", "strict"), _SCORE_FLOATS)


def _summary(out: str | os.PathLike[str]) -> dict[str, Any]:
    path = Path(out, "summary.json")
    if not path.is_file():
        raise FileNotFoundError(
            f"there is no {path}; give the --out of a run that has ended, "
            "or write one with `vakra runs export`"
        )
    summary = _parse(path.read_bytes(), str(path))
    if summary.get("format") != _FORMAT:
        raise ValueError(
            f"{path} has format {summary.get('format')}, and this package reads {_FORMAT}; "
            "install the one that came with the vakra that wrote it"
        )
    return summary


def _parse(text: bytes, place: str) -> dict[str, Any]:
    try:
        if isinstance(value := json.loads(text), dict):
            return value
    except ValueError:
        pass
    raise ValueError(f"{place} is not a JSON object; write it again with `vakra runs export`")


def _flat(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in fields.items():
        if isinstance(value, dict) and prefix + key not in _WHOLE:
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _frame(
    rows: list[dict[str, Any]], first: tuple[str, ...], floats: re.Pattern[str]
) -> "pandas.DataFrame":
    try:
        import pandas
    except ImportError as error:
        raise ImportError(
            "data frames need pandas; install vakra with the extra [pandas]"
        ) from error

    names = dict.fromkeys([*first, *(name for row in rows for name in row)])
    columns = {}
    for name in names:
        values = [row.get(name) for row in rows]
        kinds = frozenset(type(value) for value in values if value is not None)
        if floats.fullmatch(name) and kinds <= {int, float}:
            kinds = frozenset([float])
        elif not kinds and name in ("score", "strict"):
            kinds = frozenset([int])
        elif not kinds and any(other.startswith(f"{name}.") for other in names):
            continue  # an object that is null in some rows, and has columns from the others
        columns[name] = pandas.Series(values, dtype=_DTYPES.get(kinds, "object"))
    return pandas.DataFrame(columns)


# pandas would make floats of whole numbers and objects of booleans, given one null.
_DTYPES: dict[frozenset[type], Any] = {
    frozenset([bool]): "boolean",
    frozenset([int]): "Int64",
    frozenset([float]): "Float64",
    frozenset([int, float]): "Float64",
    frozenset([str]): "string",
}
