"""English words by the job that they do, in the spelling of the fair normaliser's tokens."""

from callbench.text.common_words import COMMON_WORDS
from callbench.text.lexicon import MONTHS, WEEKDAYS, word_set
from callbench.text.numbers import CARDINAL_WORDS, ORDINALS

NUMBER_WORDS = CARDINAL_WORDS | ORDINALS.keys()
# "May" and "march" are dates only where a slot says so.
CALENDAR_WORDS = (
    WEEKDAYS
    | set(MONTHS)
    | word_set("today tomorrow yesterday tonight noon midday midnight o'clock")
) - {"may", "march"}

STREET_WORDS = word_set(
    "street st road rd avenue ave lane boulevard crescent court terrace highway"
)

YES_ANSWERS = word_set("yes yeah yep uh-huh mm-hmm")
NO_ANSWERS = word_set("no nope nah uh-uh mm-mm")
NEGATORS = word_set("not no never none nothing nobody nowhere neither nor without ain't")
NEGATIONS = NEGATORS | NO_ANSWERS
# Words that a prefix turns round, and what they are without it.
OPPOSITES = {
    prefix + word: word
    for prefix, words in {
        "un": "able acceptable authorized available aware changed confirmed employed expected "
        "favorable happy insured likely limited lock locked paid resolved safe subscribe "
        "successful used verified well willing",
        "in": "accurate active complete correct eligible sufficient valid",
        "im": "possible",
        "il": "legal",
        "dis": "agree approve connect connected continue satisfied",
        "non": "refundable",
    }.items()
    for word in words.split()
}

SUBJECTS = word_set("i you he she it we they")
AUXILIARIES = word_set("""
    am is are was were do does did have has had can could will would shall should may might must
""")
FUNCTION_WORDS = (
    SUBJECTS
    | AUXILIARIES
    | word_set("""
        a about above across after again against all along already also although always among an
        and another any anybody anyone anything around as at be because been before behind being
        below between beyond both but by doing down during each either ever every everybody everyone
        everything except few for from having her here hers herself him himself his how however if
        in into its itself just less many me mine more most much my myself now of off oh on once
        only onto or other others our ours ourselves out over own per same since so some somebody
        someone something such than that the their theirs them themselves then there therefore these
        this those though through throughout to too toward towards under unless until up upon us
        very via what whatever when where whether which while who whom whose why with within yet
        your yours yourself
    """)
)
# Over half of any passage of English is these.
EVERYDAY_WORDS = FUNCTION_WORDS | COMMON_WORDS | NUMBER_WORDS
