"""The choices that decide what counts as an error."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

# Shown with every figure. Raise it with any change that can alter a count.
NORMALISER_VERSION = "3"

# Where 03/04 is the fourth of March. A bare "en" follows the default locale.
_MONTH_FIRST_REGIONS = frozenset({"", "us", "ca", "ph", "pr"})


@dataclass(frozen=True)
class Rules:
    normaliser: Literal["fair", "plain"] = "fair"
    locale: str = "en-US"
    equivalents: tuple[tuple[str, ...], ...] = ()
    names: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()

    @cached_property
    def english(self) -> bool:
        return self._locale_parts()[0] in ("en", "eng", "english")

    @cached_property
    def day_first(self) -> bool:
        """Whether 03/04 is the third of April."""
        return not self.english or self._locale_parts()[1] not in _MONTH_FIRST_REGIONS

    @cached_property
    def fair(self) -> "Rules":
        """The same rules under the fair normaliser."""
        return replace(self, normaliser="fair")

    def _locale_parts(self) -> list[str]:
        return [*re.split(r"[-_.]", self.locale.strip().lower()), ""]


def language_note(rules: Rules) -> str | None:
    """A sentence for the report when the fair normaliser could not do all its work."""
    if rules.normaliser == "plain" or rules.english:
        return None
    return (
        f"The calls are not in English ({rules.locale}), so only the language-neutral steps were "
        "applied: case, punctuation, Unicode, tags and your own equivalents. A number written in "
        "figures on one side and in words on the other counts as an error."
    )
