"""The English word lists that the fair normaliser reads."""

import re


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _table(text: str) -> dict[str, tuple[str, ...]]:
    """Entries such as 'dr drive = doctor | drive', separated by semicolons or lines."""
    table = {}
    for entry in filter(str.strip, text.replace("\n", ";").split(";")):
        forms, _, readings = entry.partition("=")
        for form in forms.split():
            table[form] = tuple(reading.strip() for reading in readings.split("|"))
    return table


# Square and angle brackets always hold a tag. Round ones hold speech, unless it has one of these.
EVENTS = word_set("""
    applause barking barks beep beeping beeps breath breathes breathing chuckle chuckles chuckling
    closes cough coughing coughs cries crying giggles laugh laughing laughs laughter music noise
    noises opens pause playing plays ringing rings sic sigh sighing sighs silence slams sneezes
    sniffs static throat typing buzzing cheering cheers chime chimes clapping clicking clicks creaks
    dialing dings exhales gasps groans grunts humming inhales rustling scoffs sniffles sobbing sobs
    tone whispering whistling yawns
""")
# Fillers that, twice over, may be an answer written with no hyphen.
DOUBLED = {"uh": "uh-uh", "mm": "mm-mm"}
# Tags that stand for an answer.
ANSWER_TAGS = {"[affirmative]": ("uh-huh", "mm-hmm"), "[negative]": ("uh-uh", "mm-mm")}
# A tag is no sentence, so round brackets that hold one of these hold speech.
NOT_IN_TAGS = word_set("a about any are for i is it my no not that the this was we with you your")
# Tags for speech that the transcriber could not make out, and for speech that was taken out.
UNHEARD = word_set("""
    crosstalk foreign garbled inaudible indecipherable indiscernible indistinct mumbles mumbling
    overlap overlapping unclear unintelligible unk unknown unscored redacted
""")
# What a reader puts for a stretch that its file excludes. No normaliser counts it as a word.
UNSCORED = "[unscored]"
REDACTED = word_set("""
    account address bleep card censored cvv dob email masked name number pci phone pii pin
    redact redacted redaction removed ssn withheld
""")

FILLER = re.compile(r"u+h+m*|u+m+|e+r+m*|a+h+|e+h+m*|h+m+|m{2,}")
# Spelled like fillers, but words when they alone are in capitals: the ER, HM Revenue.
CAPITAL_WORDS = word_set("ER ERR HM")
# After "five mm", one of these makes it a length.
DIMENSIONS = word_set("across by deep high long tall thick wide")
# These are answers, so they count. Each is one token, however it is spelled or spaced.
ANSWERS = _table("""
    uh-huh uhhuh uhuh ah-huh uh-hum = uh-huh
    mm-hmm mm-hm mmhmm mmhm mhm mhmm m-hm mmm-hmm mmm-hm mm-hum mm-hmmm = mm-hmm
    um-hum um-hmm um-hm = mm-hmm
    uh-uh nuh-uh unh-unh huh-uh = uh-uh;  mm-mm mmm-mmm hmm-mm mm-mmm = mm-mm;  uh-oh = uh-oh
""")

MONTHS = """
    january february march april may june july august september october november december
""".split()  # noqa: SIM905
# The sign, then the unit and its hundredth, each as one and as many.
CURRENCIES = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "€": ("euro", "euros", "cent", "cents"),
    "₹": ("rupee", "rupees", "paisa", "paise"),
    "¥": ("yen", "yen", "sen", "sen"),
}
WEEKDAYS = word_set("monday tuesday wednesday thursday friday saturday sunday")
# With the two short forms that are also words, and so are not among the `READINGS`.
WEEKDAY_FORMS = WEEKDAYS | {"sat", "sun"}
CURRENCY_CODES = {"usd": "$", "gbp": "£", "eur": "€", "inr": "₹", "jpy": "¥"}
# Currencies that have no sign of their own. The code may stand before the amount or after it.
CURRENCY_NAMES = _table("""
    chf = swiss francs | francs;  cad = canadian dollars;  aud = australian dollars
    nzd = new zealand dollars;  sgd = singapore dollars;  hkd = hong kong dollars
    mxn = mexican pesos | pesos;  zar = rand | south african rand;  rmb cny = yuan | renminbi | rmb
    sek = swedish kronor | kronor | krona;  nok = norwegian kroner | kroner
    dkk = danish kroner | kroner;  brl = reais | brazilian reais;  aed = dirhams;  pln = zlotys
    rs = rupees
""")
DOLLAR_MARKS = _table("a au aud = aud;  c ca cad = cad;  nz nzd = nzd;  s sg = sgd;  hk = hkd")
SCALE_LETTERS = {
    "k": "thousand",
    "m": "million",
    "mm": "million",
    "mn": "million",
    "b": "billion",
    "bn": "billion",
    "tn": "trillion",
}
ADDRESS_SIGNS = _table("""
    . = dot | point | period | full stop;  @ = at;  / = slash | forward slash | stroke
    _ = underscore;  - = dash | hyphen;  + = plus;  : = colon
""")

# Written forms and how they are said. The first reading is the one that is counted.
READINGS = _table("""
    § = section;  & = and | ampersand | n;  % = percent;  + = plus | and;  @ = at
    ¢ = cents | cent;  × = times | by
    # = number | hash | pound | hashtag;  ° = degrees | degree;  - = minus | negative | dash
    can't cannot = can not;  won't = will not;  shan't = shall not;  ain't = ain't;  let's = let us
    dont = do not;  doesnt = does not;  didnt = did not;  isnt = is not;  wasnt = was not
    couldnt = could not;  wouldnt = would not;  shouldnt = should not;  havent = have not
    hasnt = has not;  arent = are not;  im = i am;  ive = i have;  thats = that is
    youre = you are;  theyre = they are;  cant = can not;  y'all = you all;  c'mon = come on
    gonna = going to;  wanna = want to | want a;  gotta = got to | got a;  kinda = kind of
    sorta = sort of;  lemme = let me;  gimme = give me;  dunno = do not know;  outta = out of
    hafta = have to;  lotta = lot of;  shoulda = should have;  coulda = could have
    woulda = would have;  d'you = do you;  y'know = you know;  tryna = trying to
    gotcha = got you;  betcha = bet you;  whatcha = what are you | what you;  oughta = ought to
    mkay m'kay = okay;  innit = innit | is not it;  dontcha = do not you
    cuz cos coz = because;  cause = cause | because;  inservice = in service
    ii = two | the second | second;  iii = three | the third | third;  vii = seven | the seventh
    viii = eight | the eighth;  xii = twelve | the twelfth;  xiv = fourteen | the fourteenth
    ft = feet | foot | fort;  sqft = square feet | square foot;  sqm = square meters | square meter
     til till = until;  thru = through;  tho = though;  ya = you | yeah
    ok okey = okay;  alright = all right;  alrighty = all righty;  yea yeh = yeah;  yup = yep
    ohh ohhh = oh;  maam = ma'am
    oclock = o'clock;  mr = mister;  mrs missis missez = missus;  ms = ms | miss | miz
    dr = doctor | drive;  prof = professor;  st = street | saint | stone;  jr jnr = junior
    sr snr = senior
    capt = captain;  sgt = sergeant;  lt = lieutenant;  rev = rev | reverend;  fr = father
    rd = road;  ave = avenue;  blvd = boulevard;  ln = lane;  hwy = highway;  pkwy = parkway
    ct = court;  pl = place;  sq = square;  mt = mount;  apt = apartment;  ste = suite
    bldg = building;  rm = room;  fl = floor;  cres = crescent;  dept = department
    ltd = limited;  inc = inc | incorporated;  corp = corp | corporation;  co = co | company
    bros = brothers;  etc etcetera = et cetera;  vs = versus;  approx = approximately
    ext = extension;  acct = account;  appt = appointment;  ref = ref | reference
    tel = tel | telephone;  govt = government;  eg = e g | for example;  ie = i e | that is
    jan = jan | january;  feb = february;  mar = mar | march;  apr = apr | april;  jun = june
    jul = july;  aug = august;  sep sept = september;  oct = october;  nov = november
    dec = december;  mon = monday;  tue tues = tuesday;  wed weds = wednesday
    thu thur thurs = thursday;  fri = friday;  pm = p m;  pct = percent;  xmas = christmas
    www = w w w | triple w | dub dub dub | double u double u double u
    nothin = nothing;  somethin = something;   zed zee = z;  nought naught = zero;  treble = triple
""")
# Read so only after an apostrophe.
CLIPPED = _table("cause = because;  em = them;  kay = okay;  bout = about;  round = around")
# Read so only after a number. Each also stands for its singular.
UNITS = (
    _table("""
    kg kgs = kilograms | kilos;  g = grams;  mg = milligrams;  mcg = micrograms
    lb lbs = pounds;  oz = ounces;  km kms = kilometers;  m = meters | million | miles | minutes
    cm = centimeters;  mm = millimeters;  mi = miles;  yd yds = yards
    l = liters;  ml = milliliters | mils;  gal = gallons;  mph = miles per hour | miles an hour
    kph kmh = kilometers per hour | kilometers an hour;  h hr hrs = hours;  min mins = minutes
    sec secs = seconds;  yr yrs = years;  mo mos = months;  wk wks = weeks;  p = pence | penny
    c = cents | celsius | centigrade;  f = fahrenheit;  kb = kilobytes;  mb = megabytes | megs
    gb = gigabytes | gigs;  tb = terabytes;  mbps = megabits per second | megabits
    gbps = gigabits per second;  kw = kilowatts;  kwh = kilowatt hours;  mw = megawatts
    n = north;  s = south | seconds;  e = east;  ne = northeast;  nw = northwest;  se = southeast
    sw = southwest
    w = watts | west;  v = volts;  ghz = gigahertz;  mhz = megahertz;  bps bp = basis points
    k = thousand | grand;  b bn = billion;  x = times | by
    usd = dollars | us dollars;  gbp = pounds;  eur = euros
""")
    | CURRENCY_NAMES
)
# Read so after a slash, as in km/h.
PER_UNITS = _table(
    "h hr = hour;  min = minute;  sec = second;  wk = week;  mo mth = month;  yr = year"
)
# What numbers count. Before one, "two three" is two numbers, not the digits of 23.
SINGULAR_MEASURES = word_set("""
    bed bedroom cent day degree dollar euro foot gallon hour inch kilo liter meter mile minute month
    night percent person pound room seat star week year
""")
MEASURES = (
    SINGULAR_MEASURES
    | {f"{word}s" for word in SINGULAR_MEASURES}
    | word_set("feet inches people times")
)
# Roman numerals that are also words or letters, and the words after which they are numbers.
NUMERALS = {"i": "1", "iv": "4", "v": "5", "vi": "6", "ix": "9"}
NUMBERED = word_set("""
    act article category chapter class grade level part phase schedule section stage tier title type
    volume war
""")
CONTRACTIONS = _table("""
    n't = not;  're = are;  've = have;  'll = will | shall;  'm = am;  'd = would | had | did
    's = is | has | does
""")
# Only a question has 'did' or 'does' in a contraction: "where'd it go".
QUESTIONS = word_set("how what when where who why")
# After these, 's is a verb. After any other word it may be a possessive, and stays in one token.
PRONOUNS = QUESTIONS | word_set("he here it she that there")

# Other ways to write a phrase, given in spoken tokens. Those of one line are the same.
PHRASES = (
    ("okay", "o k"),
    ("o'clock", "o clock"),
    ("for example", "e g"),
    ("noon", "twelve p m", "twelve noon", "midday", "twelve o'clock noon"),
    ("midnight", "twelve a m", "twelve midnight"),
    ("twenty four seven", "twenty four by seven"),
    ("one half", "a half"),
    ("one quarter", "a quarter", "one fourth", "a fourth"),
    ("half a percent", "half of one percent", "zero point five percent", "point five percent"),
    ("a quarter of a percent", "zero point two five percent", "point two five percent"),
    ("one third", "a third"),
    ("three quarters", "three fourths"),
    ("five hundred thousand", "half a million", "half million"),
    ("seven hundred fifty thousand", "three quarters of a million"),
    ("five hundred million", "half a billion", "half billion"),
    ("two hundred fifty thousand", "a quarter of a million", "quarter of a million"),
)
# Tokens that, facing each other, are a sign of one of those phrases, or of a letter.
RIVALS = (("okay", "k"), ("example", "g"), ("o'clock", "clock"), ("a", "one"), ("o", "oh"))
# These mean something else when cut in two, so the two forms are not one compound.
NOT_COMPOUNDS = word_set("""
    already altogether another become before begin behalf belong below beside goat herein maybe
    notable nothing notice nowhere often therapist together within without
""")
# After these, only the listed words make a compound: "in correct" and "a part" do not.
COMPOUND_STARTS = {
    "a": word_set("lot while"),
    "in": word_set(
        "to side box bound come coming put line house store patient deed stead depth voice"
    ),
}
NOT_COMPOUND_ENDS = word_set("a an and as at be he her i is me or the we")
# What a currency sign may stand for, though "quid" and "pounds" are different words.
SLANG = {"$": ("bucks", "buck", "us dollars"), "£": ("quid", "pounds sterling"), "€": ("euro",)}
