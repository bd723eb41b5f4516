"""Which columns of two call logs to take as strata, where there was no sample of our own."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from callbench.errors import listing
from callbench.stats.intervals import MIN_CLUSTERS, MIN_STRATUM_CLUSTERS

# By column and call_id.
Columns = Mapping[str, Mapping[str, str]]

_REMEDY = "To allow for it, score both sides with --calls and the same --strata."


class Described(NamedTuple):
    call_ids: Sequence[str]
    strata: Columns
    others: Columns


def common_strata(old: Described, new: Described) -> tuple[list[Columns], str | None]:
    """Each side's values for every call, and a sentence on any mix that they do not allow for.

    Strata that the user named are all taken. With none, the logs' other columns stand in.
    """
    spellings: dict[str, str] = {}

    def spelled(text: str) -> str:
        """'Inbound' in one log is 'inbound' in the other."""
        return spellings.setdefault(text.casefold(), text)

    sides = [
        {
            spelled(name): {key: spelled(values.get(key, "")) for key in side.call_ids}
            for name, values in {**side.strata, **side.others}.items()
        }
        for side in (old, new)
    ]
    both = [name for name in sides[0] if name in sides[1]]
    chosen = [name for name in both if name in map(spelled, [*old.strata, *new.strata])]
    if not chosen:
        for name in sorted(both, key=lambda name: -_unlikeness(*_cells(sides, [name]))):
            if _comparable(*_cells(sides, [*chosen, name])):
                chosen.append(name)
    caveat = None
    if lone := sorted(sides[0].keys() ^ sides[1].keys()):
        caveat = f"Only one side groups its calls by {listing(lone)}, so a change in that mix"
    elif not chosen:
        caveat = "The calls are not grouped into strata, so a change in their mix"
    columns: list[Columns] = [{name: side[name] for name in chosen} for side in sides]
    return columns, caveat and f"{caveat} would count as drift. {_REMEDY}"


def _cells(sides: Sequence[Columns], names: Sequence[str]) -> list[Counter[tuple[str, ...]]]:
    return [Counter(zip(*(side[n].values() for n in names), strict=True)) for side in sides]


def _unlikeness(old: Counter[tuple[str, ...]], new: Counter[tuple[str, ...]]) -> float:
    """A multiple of chi-squared for each degree of freedom."""
    both = old + new
    gaps = ((old[cell] / old.total() - new[cell] / new.total()) ** 2 / both[cell] for cell in both)
    return sum(gaps) / max(len(both) - 1, 1)


def _comparable(old: Counter[tuple[str, ...]], new: Counter[tuple[str, ...]]) -> bool:
    """A column such as the month matches no calls, and one too many leaves every cell thin."""
    shared = old.keys() & new.keys()
    matched = [sum(side[cell] for cell in shared) for side in (old, new)]
    thick = sum(matched) >= 2 * MIN_STRATUM_CLUSTERS * len(shared)
    return min(matched) >= MIN_CLUSTERS and thick
