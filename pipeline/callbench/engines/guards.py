"""What must hold before any audio is sent: approval, keys and the budget."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from callbench.console import say
from callbench.engines.adapter import PRICES_DATED, Adapter
from callbench.errors import InputError, counted

# What the budget assumes for a vendor's model with no known price: twice the dearest that is known.
UNKNOWN_USD_PER_MINUTE = 0.032


@dataclass(frozen=True)
class Length:
    """Of a recording that is still to be sent."""

    duration_s: float
    channels: int  # copies of one channel count once
    probe: bool = False
    spoken_id: bool = False  # a clip of the ID capture benchmark


@dataclass(frozen=True)
class Estimate:
    calls: int
    audio_minutes: float
    billed_minutes: float
    usd: float | None  # None where the price is not known
    budgeted_usd: float
    probes: int = 0
    spoken_ids: int = 0


def _billed_minutes(adapter: Adapter, requests_s: Iterable[float]) -> float:
    minimum_s = adapter.entry.minimum_s
    minimum_s = adapter.terms.minimum_s if minimum_s is None else minimum_s
    return sum(max(math.ceil(seconds), minimum_s) for seconds in requests_s) / 60


def cost_usd(adapter: Adapter, requests_s: Iterable[float]) -> float | None:
    price = adapter.usd_per_minute
    return None if price is None else price * _billed_minutes(adapter, requests_s)


def estimate(adapter: Adapter, lengths: Sequence[Length]) -> Estimate:
    def requests(channels: int) -> int:
        mixed = adapter.entry.treatment == "mono"
        return 1 if mixed or (channels == 2 and adapter.terms.stereo) else channels

    requests_s = [one.duration_s for one in lengths for _ in range(requests(one.channels))]
    billed, usd = _billed_minutes(adapter, requests_s), cost_usd(adapter, requests_s)
    assumed = billed * UNKNOWN_USD_PER_MINUTE if adapter.entry.kind != "command" else 0
    minutes = sum(one.duration_s for one in lengths) / 60
    probes, ids = sum(one.probe for one in lengths), sum(one.spoken_id for one in lengths)
    budgeted = assumed if usd is None else usd
    return Estimate(len(lengths) - probes - ids, minutes, billed, usd, budgeted, probes, ids)


def describe(name: str, adapter: Adapter, found: Estimate) -> str:
    clips = ((found.probes, "probe"), (found.spoken_ids, "spoken ID"))
    others = "".join(f" and {counted(count, noun)}" for count, noun in clips if count)
    line = f"{name}: {counted(found.calls, 'call')}{others}, {found.audio_minutes:,.1f} min"
    if found.usd is None and not found.budgeted_usd:
        return f"{line}, no price set."
    line += f", billed as {found.billed_minutes:,.1f} min"
    if found.usd is None:
        return (
            f"{line}, price unknown. The budget counts {dollars(found.budgeted_usd)}; set "
            "`usd_per_minute` to correct that."
        )
    own = adapter.entry.usd_per_minute is not None
    source = "your price" if own else f"list price of {PRICES_DATED}"
    return f"{line} at ${adapter.usd_per_minute:.6g} ({source}): about {dollars(found.usd)}."


def dollars(usd: float) -> str:
    return f"${usd:,.2f}" if usd >= 0.1 or not usd else f"${usd:.4f}"


def check_access(adapters: Mapping[str, Adapter], approve: str) -> None:
    """`approve` tells the user how, given the engine's {name} and the {value} that it needs."""
    faults = []
    for name, adapter in adapters.items():
        try:
            if value := adapter.unapproved():
                faults.append(
                    f"Engine '{name}' would send your calls to {' and '.join(adapter.hosts())}. "
                    f"{adapter.terms.privacy} {approve.format(name=name, value=value)}"
                )
            adapter.check()
        except InputError as error:
            faults.append(f"Engine '{name}': {error}")
    if faults:
        raise InputError("\n".join([*faults, "Nothing was sent."]))


def check_budget(
    orders: Mapping[str, tuple[Adapter, Sequence[Length]]], budget_usd: float, setting: str
) -> None:
    """Shows what each engine has left to send, and stops if together they cost too much."""
    total_usd = 0.0
    for name, (adapter, lengths) in orders.items():
        found = estimate(adapter, lengths)
        total_usd += found.budgeted_usd
        say(describe(name, adapter, found))
    if total_usd > budget_usd:
        raise InputError(
            f"This would cost about {dollars(total_usd)}, and the budget is {dollars(budget_usd)}. "
            f"Nothing was sent. Raise {setting}, or use fewer engines or calls."
        )
    if total_usd:
        say(
            f"Still to pay: about {dollars(total_usd)}, within the budget of {dollars(budget_usd)}."
        )
