"""One letter for each token, so that a whole call can be counted and searched as a string."""

import sys
from collections.abc import Callable, Sequence

from callbench.scoring.caches import Memo
from callbench.scoring.vocabulary import TOKEN_OF
from callbench.text.spoken import say_word


def _say(code: str) -> Sequence[str]:
    token = TOKEN_OF[code]
    return (token,) if token.isalpha() else say_word(token, True, False).tokens or (token,)


_SAID = Memo(_say)


class Labels(dict[int, str]):
    """A table for `codes.translate`, filled as tokens are met.

    `label` is given a token as it is said, since one of the plain normaliser's can be "Don't,".
    """

    def __init__(self, label: Callable[[Sequence[str]], str]) -> None:
        self._label = label
        # The same table for arrays, with 0 for a code not yet met.
        self.letters = bytearray(sys.maxunicode + 1)

    def __missing__(self, code: int) -> str:
        self[code] = label = self._label(_SAID[chr(code)])
        self.letters[code] = ord(label)
        return label
