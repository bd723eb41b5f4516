"""Words that are often somebody's name, and so stay out of an email. Model-written."""

from callbench.text.lexicon import word_set

TITLES = word_set("mr mrs ms miss mx dr prof mister missus doctor professor sir madam")

GIVEN_NAMES = word_set("""
    aaron abdul abigail adam adrian ahmed aisha alan albert alejandro alex alexander alexandra ali
    alice alicia alison amanda amelia amit amy ana andre andrea andrew andy angela anil anita ann
    anna anne anthony antonio arjun arthur ashley barbara barry ben benjamin beth betty beverly
    billy bobby brandon brenda brian brittany bruce bryan carl carla carlos carmen carol caroline
    carolyn catherine charles charlie chen cheryl chloe chris christina christine christopher cindy
    claire colin connor craig cynthia dan daniel danielle danny dave david debbie deborah debra
    deepak denise dennis derek diana diane diego donald donna doris dorothy doug douglas dylan
    edward elena eli elijah elizabeth ella ellen emily emma eric erica erin ethan eugene eva evelyn
    fatima fernando fiona frances francisco fred gabriel gary george gerald gloria graham greg
    gregory hannah hans harold harry hassan heather helen henry hussein ian ibrahim irene isabel
    isabella ivan jackie jacob jacqueline jake james jamie jane janet janice jasmine jason javier
    jay jean jeff jeffrey jennifer jenny jeremy jerry jesse jessica jill jim jimmy joan joanne joe
    john johnny jon jonathan jorge jose joseph josh joshua joyce juan judith judy julia julie justin
    karen kate katherine kathleen kathy katie kayla keith kelly ken kenneth kevin kim kimberly kumar
    kyle larry laura lauren lawrence lee leo liam lily linda lisa liz logan lori louis louise lucas
    lucy luis luke manuel margaret maria marie marilyn mario marta martha martin mary matt matthew
    megan mei melissa mia michael michelle miguel mike mohamed mohammed monica muhammad nancy
    natalie nathan neha neil nicholas nick nicole nina noah olga oliver olivia omar oscar pam pamela
    patricia patrick paul paula pedro pete peter phil philip pierre pooja priya rachel rahul raj
    rajesh ralph randy ravi raymond rebecca ricardo richard rick rita robert roberto robin roger ron
    ronald rosa roy russell ruth ryan sally sam samantha samuel sandra sanjay sara sarah scott sean
    sharon shirley simon sofia sophia sophie stephanie stephen steve steven stuart sunil susan tanya
    teresa terry theresa thomas tiffany tim timothy tina todd tom tony tracy tyler valerie vanessa
    victor vijay vincent walter wayne wei wendy william yusuf zachary zoe
""")
# The commonest in English-speaking countries, less those that are also words or places.
SURNAMES = word_set("""
    adams alvarez anderson bailey baker bennett campbell carter chavez choi clark cohen collins
    cooper davies davis diaz edwards evans flores garcia gomez gonzalez gupta gutierrez harris
    hernandez huang hughes jenkins johnson jones kaur khan lewis liu lopez martinez miller mitchell
    moore morales morris mueller murphy myers nguyen okafor ortiz parker patel perez peterson
    phillips ramirez reyes richardson rivera roberts robinson rodriguez rogers rossi sanchez
    schmidt shah sharma silva singh smith stewart sullivan suzuki tanaka taylor thompson torres
    tran turner walker wang watson williams wilson wong wright yang zhang
""")
# These are names only before a surname: "Bill Okafor", but "bill payment".
DOUBTFUL_GIVEN_NAMES = word_set("amber bill bob dean frank holly jack jan mark ray rob sue")

# Everyday words too. In lower case, nothing but their neighbours tells them from names.
WORDS_THAT_ARE_NAMES = word_set("""
    will may hope chance banks best block branch brand case cash close day early fair fine free
    friend good gross guy hand head key lock low major price read real sales short small speaks
    still waters weeks wells
""")
