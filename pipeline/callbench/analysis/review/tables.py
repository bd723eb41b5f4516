"""The tables that are written as review/*.csv."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from callbench.analysis.tables import ERROR_KINDS, count_column, counts_in, ranks_in
from callbench.analysis.tallies import Tally
from callbench.arrays import Ints, texts
from callbench.records import Call
from callbench.scoring.details import KeywordCounts


class Ranked(NamedTuple):
    # The table's rows by engine, then commonest pair first, then call.
    order: Ints
    # For each row, a number for its engine and pair, and how often that engine made that pair.
    pairs: Ints
    totals: Ints


def ranked_confusions(tally: Tally) -> Ranked:
    references, hypotheses = (ranks_in(tally.table[side]) for side in ("reference", "hypothesis"))
    width = len(tally.table)
    keys = (tally.engines * width + references) * width + hypotheses
    pairs = np.unique(keys, return_inverse=True)[1]
    totals = np.bincount(pairs, counts_in(tally.table["count"])).astype(np.int32)[pairs]
    return Ranked(np.lexsort((tally.calls, pairs, -totals, tally.engines)), pairs, totals)


def confusions(tally: Tally) -> pa.Table:
    """A row for each confusion in each call, beside its total over all the calls."""
    ranked = ranked_confusions(tally)
    table = tally.table.select(["engine", "reference", "hypothesis", "word_class"])
    table = table.append_column("total", count_column(ranked.totals))
    table = table.append_column("call_id", tally.table["call_id"])
    table = table.append_column("in_this_call", tally.table["count"])
    return table.take(count_column(ranked.order))


def calls(scored: Tally, every: Sequence[Call], aliases: Mapping[str, str]) -> pa.Table:
    """A row for each call and engine. It is also the key to the pseudonyms."""
    table = scored.table.select(["call_id", "engine", "ref_words", *ERROR_KINDS, "failure"])
    of_row = count_column(scored.calls)
    table = table.add_column(0, "pseudonym", texts(list(aliases.values())).take(of_row))
    table = table.add_column(2, "part", texts([call.part for call in every]).take(of_row))
    return table.take(count_column(np.lexsort((scored.engines, scored.calls))))


def failure_kinds(tally: Tally, aliases: Mapping[str, str]) -> pa.Table:
    """A row for each transcript and kind, the most words first."""
    shown_as = texts(list(aliases.values())).take(count_column(tally.calls))
    table = tally.table.select(["call_id", "engine", "kind", "words"])
    order = np.lexsort((tally.engines, tally.calls, -counts_in(table["words"])))
    return table.add_column(0, "pseudonym", shown_as).take(count_column(order))


def keywords(tally: Tally) -> pa.Table:
    """A row for each engine and keyword, the most often missed first."""
    words = ranks_in(tally.table["keyword"])
    keys = tally.engines * len(words) + words
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    table = tally.table.select(["engine", "keyword"]).take(count_column(firsts))
    totals = {
        name: np.bincount(groups, counts_in(tally.table[name])).astype(np.int32)
        for name in KeywordCounts._fields
    }
    for name, total in totals.items():
        table = table.append_column(name, count_column(total))
    order = np.lexsort((totals["matched"] - totals["reference"], tally.engines[firsts]))
    return table.take(count_column(order))
