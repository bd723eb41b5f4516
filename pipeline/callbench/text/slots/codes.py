"""Digit strings, and IDs that mix letters with digits, told from counts, years and jargon."""

import re
from collections.abc import Sequence

from callbench.text import lexicon
from callbench.text.figures import YEARS
from callbench.text.lexicon import word_set
from callbench.text.numbers import DIGITS, REPEATS, SCALES, Number, read_year
from callbench.text.slots.passage import COMMA, DASH, Passage, Reading
from callbench.text.slots.pieces import MAX_WORD_LETTERS, Piece, read_pieces, spell, trim

# After these, even letters alone are an ID.
ID_CUES = word_set("reference ref code locator confirmation serial plate registration postcode")
# These cue a code from a few words away. The rest must lead straight to it.
_STRONG_CUES = ID_CUES | word_set("""
    number digits pin passcode zip zipcode cvv cvc ssn id otp iban password # extension ext
""")
_ENDING_CUES = word_set("ends ending ended extension ext digits")
_CUES = (
    _STRONG_CUES
    | _ENDING_CUES
    | word_set("""
    account card order policy ticket case claim booking invoice voucher coupon tracking member
    membership phone mobile cell telephone fax dial social routing flight seat room apartment suite
    box licence license passport model part sku barcode enter key text call
""")
)
_LABELS = _STRONG_CUES | word_set("ending room flight apartment suite account")
_LINKS = word_set("""
    is was are were be it it's that that's reads read in with as my the your , . yes yeah okay ok
    sure so should would will just no
""")
# Shaped like an ID, and none: reporting periods, a disease, and a tax form or two.
_TERMS = re.compile(
    r"((Q[1-4]|[1-4]Q|H[12]|[12]H|FY|CY)+((19|20)?[0-9]{2})?)+|(19|20)[0-9]{2}(Q[1-4]|H[12])"
    r"|COVID.*|401K|10[KQ].*|[BP]2[BCP]|SP500|H1N1"
)
_CUE_PHRASE = re.compile(r"\b(last (four|three|4|3)( are| is)?|i d( is)?|(me|us) (back )?(on|at))$")
_PHONE_DIGITS = 7  # the shortest phone number
_MIN_CUED, _MIN_UNCUED = 3, 4  # characters: a card's security code, and a PIN
_ID_ALONE = 5  # characters that make one written word an ID, where "MP3" and "B12" are not
# Longer than any real code (an IBAN has up to 34 characters), so never read again from within.
_MAX_REREAD = 40


def read_code(passage: Passage, start: int) -> Reading | None:
    """A reading with no kind marks tokens that are no code, and that need no second look."""
    tokens = passage.tokens
    pieces = read_pieces(passage, start)
    if not pieces:
        return None
    passed = Reading("", "", pieces[-1].end) if len(pieces) > _MAX_REREAD else None
    trim(passage, pieces)
    value, end = spell(pieces), pieces[-1].end
    if len(value) < 2:
        return passed
    cue = _cue(passage, start)
    if not _starts_well(passage, pieces, cue):
        return passed if value.isalpha() else None
    kind, accepts = ("digits", _is_digit_string) if value.isdigit() else ("id", _is_id)
    if accepts(passage, pieces, value, cue):
        return Reading(kind, value, end)
    return Reading("", "", end) if _TERMS.fullmatch(value) and tokens[start].isalpha() else passed


def expects_code(passage: Passage, start: int) -> bool:
    """Whether 'four fifteen' here is sooner a code than a time."""
    return passage.introduced_by(start, _LINKS) in _LABELS


def _cue(passage: Passage, start: int) -> str:
    """The word that introduces a code here, 'near' for a strong cue further off, or ''."""
    tokens = passage.tokens
    word = passage.introduced_by(start, _LINKS)
    if word in _CUES:
        return word
    before = " ".join(tokens[start - 6 : start])
    if _CUE_PHRASE.search(before):
        return "number"
    return "near" if passage.follows(start, _STRONG_CUES) and "number of" not in before else ""


def _starts_well(passage: Passage, pieces: Sequence[Piece], cue: str) -> bool:
    """Whether the first piece is part of the code, and not a word that stands before it."""
    tokens = passage.tokens
    first, second = pieces[0], pieces[min(1, len(pieces) - 1)]
    apart = tokens[first.end] == COMMA
    if first.form == "doubtful":
        if first.text + second.text == "id" and not cue:
            return False
        lettered = second.form in ("letter", "doubtful", "read back") and not passage.joined(
            second.end
        )
        return lettered or (
            cue in _STRONG_CUES
            and tokens[first.start - 1] == "is"
            and second.form == "said"
            and len(pieces) > 3
        )
    if tokens[first.start] == "oh" and apart:
        return len(second.text) == 1 and tokens[second.end] == COMMA
    if first.form in ("code word", "letters") and apart:
        return second.text.isalpha() or cue in _CUES
    return not (tokens[first.start - 1] == "last" and tokens[first.start] in ("four", "4", "three"))


def _is_digit_string(passage: Passage, pieces: Sequence[Piece], value: str, cue: str) -> bool:
    tokens = passage.tokens
    start, end = pieces[0].start, pieces[-1].end
    counting = passage.counts_something(end) or tokens[end] == "of"
    years = _all_years(tokens, pieces)
    scaled = any(token in SCALES or token == "hundred" for token in tokens[start:end])
    single = len(pieces) == 1 and tokens[start] not in REPEATS
    if cue in _CUES:
        if (
            cue in _ENDING_CUES
            and cue != "digits"
            and years
            and not passage.follows(start, _CUES - _ENDING_CUES)
        ):
            return False  # "the lease ends in 2027"
        quantity = (
            counting
            and single
            and (len(value) < _MIN_UNCUED or value.endswith("00"))
            and tokens[start - 1] not in _CUES
        )
        return (
            len(value) >= (2 if cue in _ENDING_CUES and not counting else _MIN_CUED)
            and not quantity
        )
    if len(value) < _MIN_CUED or years or (scaled and len(pieces) < 3):
        return False
    if DASH in tokens[start:end] and len(pieces) == 2:
        return False
    if value[0] == "0":
        return value.strip("0") != "" or len(value) > _MIN_CUED or bool(cue)
    if single:
        if not tokens[start].isdigit():  # written in groups
            return len(value) > _MIN_UNCUED and tokens[start][0].isdigit()
        if cue and not counting:
            return True
        # "4417" and "1250 Main Street" differ by what follows. Round numbers are quantities.
        return len(value) >= _MIN_UNCUED + counting * 2 and not value.endswith("00")
    sizes = {len(piece.text) for piece in pieces}
    if sizes == {1} or any(tokens[piece.start] in REPEATS for piece in pieces):  # one by one
        stutter = len(set(value)) == 1 and tokens[start] in DIGITS
        return len(value) >= _MIN_UNCUED or bool(cue) or not (counting or stutter)
    # "Ten, fifteen, twenty" is a list, and "fifty fifty" an idiom.
    listed = all(piece.text[-1] in "05" for piece in pieces) or len({p.text for p in pieces}) == 1
    if len(value) >= _PHONE_DIGITS and not listed:
        return True
    if cue and not counting:
        return True
    return (
        len(value) >= _MIN_UNCUED
        and not (listed or counting)
        and (COMMA not in tokens[start:end] or len(pieces) > 2)
    )


def _all_years(tokens: Sequence[str], pieces: Sequence[Piece]) -> bool:
    """'2019, 2020', 'twenty twenty', and a year beside one small number: '2020, 15 stores'."""
    at, end, years, strays = pieces[0].start, pieces[-1].end, 0, 0
    for piece in pieces:
        if piece.start < at:
            continue
        year = read_year(tokens, piece.start)
        if piece.text == "20" and re.fullmatch("[0-3][0-9]", tokens[piece.end]):
            year = Number(2000 + int(tokens[piece.end]), piece.end + 1)  # "20 21"
        if year and year.value in YEARS and year.end <= end:
            years, at = years + 1, year.end
        else:
            strays += len(piece.text)
    return years > 0 and strays <= 2


def _is_id(passage: Passage, pieces: Sequence[Piece], value: str, cue: str) -> bool:
    forms = [piece.form for piece in pieces if not piece.text.isdigit()]
    digits = sum(map(str.isdigit, value))
    if not digits:
        spelled = "letters" not in forms or len(pieces) > 1 or len(value) > MAX_WORD_LETTERS
        return cue in ID_CUES and len(value) >= _MIN_UNCUED and spelled
    if cue in _CUES:
        return len(value) >= _MIN_CUED
    if "read back" in forms:
        return True
    scaled = not SCALES.keys().isdisjoint(passage.tokens[pieces[0].start : pieces[-1].end])
    if len(value) < _MIN_UNCUED - bool(cue) or scaled or _TERMS.fullmatch(value):
        return False
    if (unit := re.fullmatch("[0-9]+([A-Z]+)", value)) and (
        unit[1].lower() in lexicon.UNITS or unit[1] == "S" or "000" + unit[1] in value
    ):
        return False
    if passage.owners[pieces[0].start] == passage.owners[pieces[-1].start]:
        return bool(cue) or (len(value) >= _ID_ALONE and (digits >= 3 or len(pieces) > 2))
    numbers = [piece for piece in pieces if piece.text.isdigit()]
    if _all_years(passage.tokens, numbers) and len(forms) < 3:
        return bool(cue)
    if set(forms) == {"letters"}:
        return digits >= _MIN_UNCUED or (len(forms) > 1 and digits >= 3) or bool(cue)
    return digits >= 3 or (len(forms) > 1 and (digits > 1 or "letters" not in forms))
