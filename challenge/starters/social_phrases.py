"""The invented sentences that social histories are made of.

`[text](Tag Tag=value)` annotates text, `<this|that>` is a choice and `{name}` comes from WORDS or the pronouns.
Every argument in a sentence belongs to every trigger in it. A sentence with a colon is a field of a form.
"""

WORDS = {
    "ago": "<2|3|5|8|12|15|20|30> <years ago|years ago|yrs ago|months ago>",
    "year": "in <1988|1994|1999|2003|2007|2011|2014|2016>",
    "long": "<for|for|for about|for over> <4|6|10|12|18|25|30> years",
    "packs": "<1 pack|half a pack|2 packs|1.5 packs|5 cigarettes|10 cigarettes|3-4 cigarettes>",
    "drinks": "<1-2 cocktails|2 glasses|one glass|3-4 beers|a pint|two bottles|5 or 6 shots>",
    "often": "<daily|weekly|most nights|on weekends|a few times a month|twice a week>",
    "daily": "<per day|a day|daily>",
    "beverage": "<beer|wine|red wine|vodka|whiskey|rosé|cider|rum>",
    "drug": "<cocaine|heroin|methamphetamine|oxycodone|crack cocaine|fentanyl>",
    "cannabis": "<marijuana|cannabis>",
    "job": "<bus driver|welder|school teacher|line cook|bookkeeper|dental hygienist|café manager|roofer|cashier"
    "|software tester|mail carrier|crêpe vendor|librarian|ferry deckhand|warehouse packer|nursing aide>",
    "family": "<{partner}|{partner}|{partner} and two children|daughter|son|parents|sister|mother|{betrothed}>",
    "home": "<in an apartment|in a two-story house|in a mobile home|in a third-floor walk-up|on a small farm>",
}

PRONOUNS = (
    {"He": "He", "his": "his", "partner": "wife", "betrothed": "fiancée"},
    {"He": "She", "his": "her", "partner": "husband", "betrothed": "fiancé"},
    {"He": "Patient", "his": "their", "partner": "spouse", "betrothed": "cousin"},
)

# What a note says on each topic, as keys of SENTENCES, and how often. Drawing whole stories keeps a note consistent.
STORIES = {
    "Tobacco": {
        "": 20,
        "none": 32,
        "past": 22,
        "current": 14,
        "past other": 6,
        "current tried": 4,
        "current tried other": 2,
    },
    "Alcohol": {
        "": 18,
        "none": 30,
        "current": 30,
        "past": 10,
        "heavy current": 7,
        "heavy past": 2,
        "heavy current binge": 3,
    },
    "Drug": {"": 38, "none": 36, "current": 8, "past": 7, "cannabis": 3, "past cannabis": 5, "past tried cannabis": 3},
    "Employment": {
        "": 38,
        "employed": 21,
        "retired": 15,
        "unemployed": 7,
        "former disabled": 7,
        "former employed": 4,
        "student": 3,
        "homemaker": 3,
        "former employed student": 2,
    },
    "LivingStatus": {
        "": 28,
        "family": 38,
        "alone": 16,
        "others": 6,
        "homeless": 3,
        "before family": 4,
        "alone planned": 3,
        "before others planned": 2,
    },
}

SENTENCES = {
    "Tobacco": {
        "none": (
            "[Never](StatusTime=none) [smoked](Tobacco).",
            "{He} [does not](StatusTime=none) [smoke](Tobacco).",
            "[<No|Denies>](StatusTime=none) [<tobacco use|tobacco|smoking>](Tobacco).",
            "Lifelong [nonsmoker](Tobacco StatusTime=none).",
            "[<Tobacco use|Smoking status|Tob>](Tobacco): [<never|none|denies>](StatusTime=none)",
        ),
        "past": (
            "[Quit](StatusTime=past) [smoking](Tobacco) [{ago}](History).",
            "[Former](StatusTime=past) [smoker](Tobacco), [{packs}](Amount) [{daily}](Frequency) [{long}](Duration).",
            "{He} [used to](StatusTime=past) [smoke](Tobacco) [cigarettes](Type) and stopped [{year}](History).",
            "[<Tobacco use|Smoking status>](Tobacco): [quit](StatusTime=past) [{year}](History),"
            " [<10|20|35|50> pack-years](Amount)",
        ),
        "current": (
            "{He} [smokes](Tobacco StatusTime=current) [{packs}](Amount) [{daily}](Frequency).",
            "[Current](StatusTime=current) [smoker](Tobacco), [{packs}](Amount) [{daily}](Frequency)"
            " [{long}](Duration).",
            "[Still](StatusTime=current) [smoking](Tobacco) [<menthols|hand-rolled cigarettes>](Type).",
            "[<Tobacco use|Tob>](Tobacco): [<yes|current>](StatusTime=current), [{packs}](Amount) [{daily}](Frequency)",
        ),
        "other": (
            "[Now](StatusTime=current) [<chews|dips>](Method) [tobacco](Tobacco) [{often}](Frequency).",
            "[Currently](StatusTime=current) [vapes](Method) [nicotine](Tobacco) [{often}](Frequency).",
            "[Other tobacco](Tobacco): [uses](StatusTime=current) [<snuff|cigars>](Type) [{often}](Frequency)",
        ),
        "tried": (
            "[Gave up](StatusTime=past) [smoking](Tobacco) a [pipe](Method) [{ago}](History).",
            "[Previously](StatusTime=past) [smoked](Tobacco) [cigarillos](Type) [{long}](Duration).",
        ),
    },
    "Alcohol": {
        "none": (
            "[<No|Denies>](StatusTime=none) [<alcohol|alcohol use|EtOH>](Alcohol).",
            "{He} [does not](StatusTime=none) [drink](Alcohol).",
            "[<Alcohol use|EtOH>](Alcohol): [<no|none|never>](StatusTime=none)",
        ),
        "current": (
            "{He} [drinks](Alcohol StatusTime=current) [{drinks}](Amount) [{often}](Frequency).",
            "[Has](StatusTime=current) [a glass](Amount) of [{beverage}](Alcohol Type) [{often}](Frequency).",
            "[<Occasional|Rare|Social>](StatusTime=current Frequency) [<alcohol use|EtOH>](Alcohol).",
            "[Drinking](Alcohol StatusTime=current) [{beverage}](Type) [{often}](Frequency) [{long}](Duration).",
            "[<Alcohol use|EtOH>](Alcohol): [yes](StatusTime=current), [{drinks}](Amount) [{often}](Frequency)",
        ),
        "past": (
            "[Stopped](StatusTime=past) [drinking](Alcohol) [{ago}](History).",
            "[Sober](Alcohol StatusTime=past) since a detox stay [{year}](History).",
            "[<Alcohol use|EtOH>](Alcohol): [not anymore](StatusTime=past), last drink [{ago}](History)",
        ),
        "heavy": (
            "[History of](StatusTime=past) [heavy](Amount) [<drinking|alcohol use>](Alcohol) [{long}](Duration).",
            "{He} [once](StatusTime=past) [drank](Alcohol) [a fifth](Amount) of [gin](Type) [daily](Frequency).",
        ),
        "binge": (
            "Family [reports](StatusTime=current) [binge drinking](Alcohol) [<around holidays|on paydays>](Frequency).",
            "[Admits to](StatusTime=current) [shots](Method) of [liquor](Alcohol Type) [at parties](Frequency).",
        ),
    },
    "Drug": {
        "none": (
            "[<No|Denies>](StatusTime=none) [<illicit|recreational|street>](Type) [<drugs|drug use>](Drug).",
            "[No history of](StatusTime=none) [<IV|intravenous>](Method) [drug use](Drug).",
            "[<Drug use|Illicits>](Drug): [<no|none|denies>](StatusTime=none)",
        ),
        "current": (
            "{He} [uses](Drug StatusTime=current) [{drug}](Type) [{often}](Frequency).",
            "[Ongoing](StatusTime=current) [<IV|intranasal>](Method) [{drug}](Type) [use](Drug) [{long}](Duration).",
            "[Drug use](Drug): [yes](StatusTime=current), [{drug}](Type), [1 gram](Amount) [{often}](Frequency)",
        ),
        "past": (
            "[<Remote|Prior>](StatusTime=past) [{drug}](Type) [use](Drug), last [{ago}](History).",
            "{He} [formerly](StatusTime=past) [injected](Drug Method) [heroin](Type) [{long}](Duration).",
            "[Drug use](Drug): [in the past](StatusTime=past), [{drug}](Type), stopped [{year}](History)",
        ),
        "cannabis": (
            "[<Smokes|Vapes>](StatusTime=current Method) [{cannabis}](Drug Type) [{often}](Frequency).",
            "[Takes](StatusTime=current) [10 mg](Amount) of [edible](Method) [{cannabis}](Drug Type) for sleep.",
            "[Marijuana](Drug Type): [yes](StatusTime=current), [<1 joint|2 joints>](Amount) [{often}](Frequency)",
        ),
        "tried": ("[Tried](StatusTime=past) [<LSD|ecstasy>](Drug Type) [<once|twice>](Frequency) [{year}](History).",),
    },
    "Employment": {
        "employed": (
            "{He} [works](Employment StatusEmploy=employed) as a [{job}](Type).",
            "[Employed](Employment StatusEmploy=employed) as a [{job}](Type) [{long}](Duration).",
            "[Occupation](Employment): [{job}](Type), [<full time|part time>](StatusEmploy=employed)",
        ),
        "retired": (
            "[Retired](Employment StatusEmploy=retired) [{job}](Type).",
            "{He} [retired](Employment StatusEmploy=retired) [{ago}](History).",
            "[Occupation](Employment): [retired](StatusEmploy=retired), was a [{job}](Type) [{long}](Duration)",
        ),
        "unemployed": (
            "Currently [<unemployed|out of work|between jobs>](Employment StatusEmploy=unemployed).",
            "{He} was [laid off](Employment StatusEmploy=unemployed) [{ago}](History).",
            "[Employment](Employment): [<not working|looking for work>](StatusEmploy=unemployed)",
        ),
        "former": (
            "[Previously](StatusEmploy=unemployed) [worked](Employment) as a [{job}](Type) [{long}](Duration).",
            "[Left](StatusEmploy=unemployed) a [job](Employment) as a [{job}](Type) [{year}](History).",
        ),
        "disabled": (
            "Now [on disability](Employment StatusEmploy=on_disability) <after a back injury|for heart failure>.",
            "[Employment](Employment): [<disabled|receives SSDI>](StatusEmploy=on_disability)",
        ),
        "student": (
            "{He} is a [<nursing|history|chemistry>](Type) [student](Employment StatusEmploy=student).",
            "[School](Employment): [attends community college](StatusEmploy=student)",
        ),
        "homemaker": (
            "{He} is a [<homemaker|stay-at-home parent>](Employment StatusEmploy=homemaker).",
            "[Occupation](Employment): [homemaker](StatusEmploy=homemaker) [{long}](Duration)",
        ),
    },
    "LivingStatus": {
        "family": (
            "{He} [lives](LivingStatus StatusTime=current) [with {his} {family}](TypeLiving=with_family).",
            "[<Lives|Resides>](LivingStatus StatusTime=current) {home} [with {family}](TypeLiving=with_family).",
            "[Living situation](LivingStatus): [at home](StatusTime=current) [with {family}](TypeLiving=with_family)",
        ),
        "alone": (
            "[Lives](LivingStatus StatusTime=current) [<alone|independently>](TypeLiving=alone) {home}.",
            "{He} [has been](StatusTime=current) [living](LivingStatus) [alone](TypeLiving=alone) [{long}](Duration).",
            "[Living situation](LivingStatus): [lives](StatusTime=current) [alone](TypeLiving=alone)",
        ),
        "others": (
            "[Lives](LivingStatus StatusTime=current) [<with two roommates|with a friend>](TypeLiving=with_others).",
            "[Housing](LivingStatus): [currently](StatusTime=current) [in a group home](TypeLiving=with_others)",
        ),
        "homeless": (
            "{He} [is](StatusTime=current) [homeless](LivingStatus TypeLiving=homeless) and sleeps in a van.",
            "[Housing](LivingStatus): [staying](StatusTime=current) [<in a shelter|in a tent>](TypeLiving=homeless)",
        ),
        "before": (
            "[Lived](LivingStatus StatusTime=past) [alone](TypeLiving=alone) until [{ago}](History).",
            "[Was](StatusTime=past) [homeless](LivingStatus TypeLiving=homeless) for a winter [{year}](History).",
        ),
        "planned": (
            "[Plans to](StatusTime=future) [move in](LivingStatus) [with {his} niece](TypeLiving=with_family).",
            "[Will](StatusTime=future) [stay](LivingStatus) [with friends](TypeLiving=with_others)"
            " [for <two|six> weeks](Duration) after discharge.",
        ),
    },
}

# For one denial that several events share.
SUBSTANCES = {"Tobacco": "<tobacco|smoking>", "Alcohol": "<alcohol|EtOH>", "Drug": "<drugs|drug use>"}

# Accents and emoji come before the annotations, where they expose offsets counted in bytes or UTF-16 units.
OPENINGS = (
    "Originally from <Montréal|São Paulo|Bogotá|Zürich|Malmö|Ohio|Oregon|Maine>.",
    "Grew up in <Québec|San José|Kraków|Vermont|Idaho|Texas>.",
    "Seen with a <Spanish|Vietnamese|Somali|Russian> interpreter.",
    "History obtained from the patient and <the chart|a neighbor|outside records>.",
    "Enjoys <gardening|fishing|quilting|chess|macramé|crosswords|bowling>.",
)
PORTAL_MESSAGES = ('Wrote on the portal, "<feeling better 🙂|walking the dog again 🐕|thanks, all 👍>".',)
# Some mention a habit or a job that is not the patient's, as a lure for systems.
CLOSINGS = (
    "Walks <daily|with a cane|two miles on most days>.",
    "Has <a dog|two cats|no pets>.",
    "Feels safe at home.",
    "<Father|Brother|A neighbor> <smoked heavily|works in a shipyard|drank for years>.",
    "No recent travel.",
    "Independent in all daily activities.",
)
