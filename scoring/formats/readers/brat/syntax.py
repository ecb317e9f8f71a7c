"""The patterns of the lines of a BRAT standoff file, as BRAT writes them and as systems do."""

import re

# A name may have spaces for underscores, but not before a number, which would be a faulty offset.
# Possessive quantifiers keep a failing match linear. Groups are atomic, as Python 3.11.2 mishandles possessive ones.
_NAME = r"[^\s:]++(?: [^\s:\d-][^\s:]*+){0,7}?"
_OFFSETS = r"(\d{1,10}) ++(\d{1,10})((?>(?: *+; *+\d{1,10} ++\d{1,10})*))"

#: A span with BRAT's tabs. Groups: id, type, start, end, any further fragments (`;20 25`), and the quoted text.
TABBED_SPAN = re.compile(rf"(T\S*+)\t({_NAME}) {_OFFSETS}(?:\t(.*))?", re.ASCII)
#: The same with single spaces for tabs.
SPACED_SPAN = re.compile(rf"(T\S*+) ({_NAME}) {_OFFSETS}(?: (.*))?")
#: A span with more than two numbers between its tabs.
SURPLUS_NUMBER = re.compile(r"T\S*+\t[^\t\d]++\d++ ++\d++ ++\d[\d ]*+\t")
#: An event: its id, then links such as `Status:T2`, of which the first is to its trigger.
EVENT = re.compile(r"\S++(?>(?:\s++(?>(?:(?![TE]\d++\s)[^\s:]++\s*+){1,8}):\s*+[TE][^\s:]*+)+)")
#: One link of an event. Groups: role and target id.
EVENT_LINK = re.compile(r"\s++([^:]++):\s*+(\S++)")
#: A relation with single spaces. Groups: id, type, then the role and target id of each end.
RELATION = re.compile(rf"(R\S*+) ({_NAME}) ([^\s:]++): ?([^\s:]++) ([^\s:]++): ?([^\s:]++)")
#: An attribute. Groups: id, name, target id, and the value if there is one.
ATTRIBUTE = re.compile(rf"(A\S*+)\s++({_NAME})\s++([TER]\S*+)(?:\s++(.*))?")
#: The same with a target such as T1. Try it first: a word of a spaced name may also start with T, E or R.
NUMBERED_ATTRIBUTE = re.compile(rf"(A\S*+)\s++({_NAME})\s++([TER]\d\S*+)(?:\s++(.*))?")
#: Any line with its line feed, so that one search reads a whole file. A tidy line is exactly as BRAT writes it.
LINE = re.compile(
    r"(?:([TAE]\d++)\t(?:"  # A tidy line's id, and then one of:
    r"(\w++) (\d{1,10}+) (\d{1,10}+)\t(.++)"  # a span's type, start, end and quoted text;
    r"|(\w++) (T\d++) (\w++)"  # an attribute's name, target id and value;
    r"|(\w++:T\d++(?: \w++:T\d++){0,49}) ?)"  # an event's links.
    r"|(.*+))\n",  # Or any other line, whole.
    re.ASCII,
)
#: The start of a line that needs no id of its own: a note or comment, an equivalence, a modifier or a reference.
ASIDE = re.compile(r"#|\*\s|[MN]\d")
#: A modifier, which is an attribute in its older form. Groups: name, target id, and the value if there is one.
MODIFIER = re.compile(r"M\S*+\s++(\S++)\s++(\S++)(?:\s++(.*))?")
#: The start of an N line. Groups: target id, database and entry.
REFERENCE = re.compile(r"N\S*+\s++\S++\s++(\S++)\s++([^\s:]++):(\S++)")
NOTE_START = re.compile(r"#\S*+\s++AnnotatorNotes\b")
#: An annotator's note. Groups: target id, and the text if there is one.
NOTE = re.compile(r"#\S*+\s++AnnotatorNotes\s++(\S++)(?:\s++(.*))?")

#: How to write each kind of line, by the letter of its id, for messages.
EXAMPLES = {
    "T": "T1<tab>Type 10 17<tab>the text",
    "E": "E1<tab>Type:T1 Role:T2",
    "A": "A1<tab>Name T1 value",
    "R": "R1<tab>Type Arg1:T1 Arg2:T2",
}
CODE_EXAMPLES = {"N": "N1<tab>Reference T1 Database:code<tab>a name", "#": "#1<tab>AnnotatorNotes T1<tab>code"}


def is_tidy(line: str) -> bool:
    """Whether this is a span, an attribute or an event exactly as BRAT writes it."""
    name, *_parts = LINE.findall(line + "\n")[0]
    return bool(name)
