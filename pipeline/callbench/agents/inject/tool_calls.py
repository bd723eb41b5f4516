"""What an agent did, and how that differs from what it should have done."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, NamedTuple
from unicodedata import normalize

from callbench.config.inject import Injection
from callbench.formats.call_log.header import name_key

Cause = Literal["crashed", "timed out", "bad output"]
Result = Literal["absorbed", "caught", "wrong", "failed"]

# A leading zero makes a code, which is not the same as the number.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_NO_SECONDS = re.compile(r"(?<=[0-9]{2}:[0-9]{2}):00$")
# Tools that ask, or hand over to a person, by their names in snake case. "transfer_funds" and
# "repeat_order" are actions.
_ASKING = re.compile(
    r"^(ask|reprompt|escalate)(_|$)|clarif|(^|_)hand_?(off|over)(_|$)"
    r"|(^|_)to_(a_|live_)?(human|agent|operator|person)(_|$)"
)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")


class ToolCall(NamedTuple):
    name: str
    arguments: Mapping[str, object]

    def __str__(self) -> str:
        return f"{self.name}({', '.join(f'{k}={v!r}' for k, v in sorted(self.arguments.items()))})"


class Reply(NamedTuple):
    """One run of the agent."""

    calls: Sequence[ToolCall] = ()
    failure: Cause | None = None
    detail: str = ""  # of the failure; it may quote the call


@dataclass(frozen=True, eq=False, repr=False)
class OneOf:
    """A spreadsheet's cell, which stands for its text or for the date or number that it spells."""

    text: str
    value: object

    def __eq__(self, other: object) -> bool:
        return other in (_canonical(self.text), _canonical(self.value))

    def __repr__(self) -> str:
        return repr(self.text)


def _canonical(value: object) -> object:
    """Equal for values that would do the same: 15, 15.0 and "15"; "Ann" and "ann"."""
    match value:
        case bool():
            return str(value).lower()
        case int():
            return Decimal(value)
        case float():
            return Decimal(int(value) if value.is_integer() else f"{value:.15g}")
        case str():
            text = " ".join(normalize("NFKC", value).casefold().split())
            return Decimal(text) if _NUMBER.fullmatch(text) else _NO_SECONDS.sub("", text)
        case list():
            return list(map(_canonical, value))
        case Mapping():
            # Null, empty and absent all say that there is none.
            return {
                name_key(key): _canonical(item)
                for key, item in value.items()
                if isinstance(item, OneOf) or item not in (None, "")
            }
    return value


@dataclass(frozen=True)
class Difference:
    missing: list[ToolCall] = field(default_factory=list)
    extra: list[ToolCall] = field(default_factory=list)
    reordered: bool = False

    def __bool__(self) -> bool:
        return bool(self.missing or self.extra or self.reordered)

    def __str__(self) -> str:
        parts, extra = [], list(self.extra)
        for call in self.missing:
            if twin := next((e for e in extra if name_key(e.name) == name_key(call.name)), None):
                extra.remove(twin)
                parts.append(f"changed {call} to {twin}")
            else:
                parts.append(f"missing {call}")
        parts += [f"extra {call}" for call in extra]
        return "; ".join(parts + ["reordered"] * self.reordered)


class Judge:
    """Compares tool calls under the user's settings, and by `only` these arguments, if given."""

    def __init__(self, settings: Injection, only: frozenset[str] | None = None) -> None:
        self._asking = set(map(name_key, settings.questions))
        self._ignored = set(map(name_key, settings.ignore))
        self._ordered, self._only = settings.ordered, only

    def actions(self, calls: Iterable[ToolCall]) -> list[ToolCall]:
        return [call for call in calls if not self.is_question(call)]

    def is_question(self, call: ToolCall) -> bool:
        if self._asking:
            return name_key(call.name) in self._asking
        return bool(_ASKING.search(_WORD_BREAK.sub("_", call.name).lower()))

    def difference(self, expected: Sequence[ToolCall], actual: Sequence[ToolCall]) -> Difference:
        expected = self.actions(expected)
        wanted = list(map(self._comparable, expected))
        left = dict(enumerate(wanted))
        extra, matched = [], []
        for call in self.actions(actual):
            done = self._comparable(call)
            if (place := next((at for at in left if left[at] == done), None)) is None:
                extra.append(call)
            else:
                del left[place]
                matched.append(done)
        in_order = iter(wanted)
        reordered = self._ordered and not all(done in in_order for done in matched)
        return Difference([expected[at] for at in left], extra, reordered)

    def asks_anew(
        self, expected: Sequence[ToolCall], reply: Reply, unchanged: Iterable[Reply]
    ) -> bool:
        """Whether it asks something that it does not also ask when all goes well."""
        usual: Counter[str] = Counter()
        for other in unchanged:
            if not self.difference(expected, other.calls):
                usual |= self._questions(other)
        return bool(self._questions(reply) - usual)

    def result(
        self, expected: Sequence[ToolCall], reply: Reply, unchanged: Iterable[Reply]
    ) -> Result:
        if reply.failure:
            return "failed"
        difference = self.difference(expected, reply.calls)
        if difference.extra or difference.reordered:
            return "wrong"
        if self.asks_anew(expected, reply, unchanged):
            return "caught"
        return "wrong" if difference else "absorbed"

    def _questions(self, reply: Reply) -> Counter[str]:
        """By what each is about. Its wording is passed over, since a language model's varies."""
        asked = filter(self.is_question, reply.calls)
        return Counter(name_key(str(call.arguments.get("about") or "")) for call in asked)

    def _comparable(self, call: ToolCall) -> tuple[str, object]:
        judged = {
            name: value
            for name, value in call.arguments.items()
            if (key := name_key(name)) not in self._ignored
            and (self._only is None or key in self._only)
        }
        return name_key(call.name), _canonical(judged)
