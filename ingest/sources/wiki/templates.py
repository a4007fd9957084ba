"""Replace each template by the words that a reader sees, by nothing, or by a hole.

A dump does not come with its templates expanded, so the common inline ones are imitated.
"""

import calendar
import re
from collections.abc import Callable
from functools import lru_cache, partial

from wordstill.ingest.sources.wiki.holes import BLOCK, HOLE, PRONUNCIATION
from wordstill.ingest.sources.wiki.nesting import replace_outermost

# A string is the text to show, with {0} or {name} for an argument. It may list several texts, with | between
# them, and the first is shown whose arguments are all given. A function is called with the arguments.
Renderer = Callable[..., str] | str
LAST_ARGUMENT = "{3}|{2}|{1}|{0}"

# Footnotes, editors' remarks and layout: the sentence is whole without them.
_NOTE = re.compile(
    r"""(?:sfn|efn|refn|harvn?p?$|harvcol|cref|ref\b|note\b|notetag|nota\b|cit[aeé]|citation
      |inflation[-/]fn|\#tag:ref
      |clarif|verif|failed\ verif|better\ source|unreliable|update|dubious|disputed|who\b|whom|by\ whom|when\b
      |which\b|where\b|why\b|according\ to|weasel|peacock|original\ research|dead\ link|request\ quot|self-pub
      |full\ cit|primary\ source|third-party|page\ needed|contradict|relevan|not\ ?in\ ?source
      |anchor|ancora|anker)
    |.*(?:needed|[- ]inline|\?)$
    |(?:r|rp|cn|fact|or|full|vague|specify|sic\?|shy|wbr|zwj|zwsp|-|clear|pn|fn|tone|efs|update\ after)$""",
    re.VERBOSE,
)
_UNITS = {
    **{"C": "°C", "F": "°F", "km2": "km²", "m2": "m²", "m3": "m³", "km3": "km³", "cm2": "cm²", "cm3": "cm³"},
    **{"sqmi": "square miles", "sqft": "square feet", "cuft": "cubic feet", "USgal": "US gallons"},
    **{"mi": "miles", "acre": "acres", "nmi": "nautical miles", "kn": "knots", "in": "inches", "t": "tonnes"},
    **{"C-change": "°C", "F-change": "°F", "m3/s": "m³/s", "cuft/s": "cubic feet a second"},
}
# The other codes that the page would spell out, unlike km or mph.
_UNKNOWN_UNIT = re.compile(r"bbl|cu|sq|gal|PD/")
_RANGES = {"-": "–", "–": "–", "x": " × ", "+/-": " ± "}
_RANGES |= {word: f" {word.removesuffix('(-)')} " for word in "to to(-) and and(-) or by × ±".split()}
_SHIP_PREFIXES = ("USS", "HMS", "HMAS", "SMS", "RMS", "SS", "MV")
_SCALES = {"e3": "thousand ", "e6": "million ", "e9": "billion ", "e12": "trillion "}
_NUMBER = re.compile(r"(?:[-−+]|&minus;)?[\d.,][\d.,+/]*")

_BRACES = re.compile(r"\{\{|\}\}")
_AFTER_NAME = re.compile(r"[|{}]")
_PART = re.compile(r"(?:^|\|)((?>(?:\[\[[^\[\]]*+\]\]|[^|\[]++|\[)*))")  # A link has its own |.
_ARGUMENT = re.compile(r"\{(\w+)\}")
_FIELD_LINES = re.compile(r"[^\n]*+(?:\n\s*+[|}][^\n]*+)*")
_ENDS_CLAUSE = re.compile(r"""[.,;!?]["”’')\]]{0,3}\Z""")

Renderers = Callable[[str], Renderer | None]  # Finds a template's renderer by its name.


def _convert(*given: str, **named: str) -> str:
    """Render {{convert}} as the measurement that its author gave, without the conversion."""
    parts, shown = list(given), ""
    while len(parts) > 3 and parts[1] in _RANGES:
        shown += parts.pop(0) + _RANGES[parts.pop(0)]
    if len(parts) < 2 or not _NUMBER.fullmatch(parts[0]):
        return HOLE
    shown += f"{parts[0]} {_unit(parts[1], parts[0] == '1' or named.get('adj') == 'on')}"
    if len(parts) > 3 and _NUMBER.fullmatch(parts[2]) and parts[3].isalpha():  # 6|ft|2|in
        shown += f" {parts[2]} {_unit(parts[3], parts[2] == '1')}"
    return shown


def _unit(code: str, singular: bool) -> str:
    scale = next((prefix for prefix in _SCALES if code.startswith(prefix)), "")
    code = code.removeprefix(scale)
    unit = _UNITS.get(code, HOLE if _UNKNOWN_UNIT.search(code) else code)
    if singular and code in _UNITS and not scale:
        unit = "inch" if code == "in" else unit if "/" in unit else unit.removesuffix("s")
    return _SCALES.get(scale, "") + unit


def _value(number: str = "", /, *_: str, **named: str) -> str:
    power = f"×10^{named['e']}" if "e" in named else ""
    unit, per = named.get("u") or named.get("ul"), named.get("up") or named.get("upl")
    return (number or HOLE) + power + (f" {unit}" if unit else "") + (f"/{per}" if per else "")


def _date(year: str = "", month: str = "", day: str = "", /, *_: str, **__: str) -> str:
    if month.isdecimal() and len(month) <= 2 and 1 <= int(month) <= 12:
        month = calendar.month_name[int(month)]
    return " ".join(filter(None, [day.lstrip("0"), month, year])) or HOLE


def _as_of(*date: str, **named: str) -> str:
    lead = "" if "bare" in named else "Since " if "since" in named else "As of "
    return named.get("alt") or (lead.lower() if "lc" in named else lead) + _date(*date)


def _interlanguage_link(first: str = "", second: str = "", /, *_: str, **named: str) -> str:
    language_first = re.fullmatch("[a-z]{2,3}", first)
    return named.get("lt") or (second if language_first else first) or HOLE


_BY_NAMES: dict[str, Renderer] = {
    "convert|cvt": _convert,
    "val": _value,
    "as of|asof": _as_of,
    "birth date|death date|start date|end date|birth date and age|death date and age": _date,
    "frac|sfrac|fraction": "{0} {1}/{2}|{0}/{1}|1/{0}",
    "ill|interlanguage link|interlanguage link multi": _interlanguage_link,
    "chem": lambda *parts, **_: "".join(parts),
    "unité|nombre|nts|zahl": lambda *parts, **_: " ".join(parts),
    "quote|blockquote|cquote|quotation|bquote|zitat|citazione": " {text}\n\n| {quote}\n\n| {0}\n\n",
    '"': "„{text}“|„{quote}“|„{0}“",
    "lang|rtl-lang|wikt-lang|langx|langue|script": "{1}",
    "transl|transliteration|w|wikt|linktext|color|font color|resize": LAST_ARGUMENT,
    "formatnum|nowrap|nobr|nobreak|small|smaller|big|larger|em|strong|var|mvar|math|sc|smallcaps|small caps|"
    "unicode|polytonic|iast|abbr|tooltip|nihongo|nihongo3|noitalic|nobold|ipa|ipa link|ipalink|"
    "sub|sup|code|mono|"
    "citation needed span|cn span|visible anchor|railgauge|track gauge|keypress|ta|tutto attaccato|"
    "maiuscoletto|citazione necessaria|senza fonte|chiarire|référence nécessaire|höhe": "{0}",
    "sic": "{0}{1}|{0}|",
    "circa|c.|ca": "c. {0}|c.",
    "angbr|angle bracket|vr": "⟨{0}⟩",
    "ipaslink": "/{0}/",
    "e": "×10^{0}",
    "bce": "{0} BCE",
    "ce": "{0} CE",
    "us$|usd": "US${0}",
    "oldstyledate": "{0}, {1}",
    "mpl|mp": "{0}{1}",
    "nbsp|nbs|spaces|thinsp|sp": " ",
    "snd|spnd|spaced ndash|spaced en dash|dash": " – ",
    "ndash|en dash|--": "–",
    "mdash|mdashb|em dash": "—",
    "'|-'": "&#39;",
    "'s": "&#39;s",
    "' \"|'\"": '&#39;"',
    '-"': '"',
    "=": "&#61;",
    "!": "&#124;",
    "née": "née {0}|née",
    "m s.l.m.": "m s.l.m.",
    "respell|audio|pron|pronunciation|link audio": PRONUNCIATION,
}
_RENDERERS = {name: render for names, render in _BY_NAMES.items() for name in names.split("|")}
_RENDERERS |= {ship.lower(): ship + " {0}" for ship in _SHIP_PREFIXES}


@lru_cache(maxsize=4096)
def _renderer_for(name: str) -> Renderer | None:
    """Return how to render a template, or None if the template is unknown."""
    if render := _RENDERERS.get(name.partition(":")[0].strip()):
        return render
    if name.startswith(("ipa-", "ipac-")):
        return PRONUNCIATION
    if name.startswith(("lang-", "script/")):
        return "{0}"
    return "" if _NOTE.match(name) else None


def expand_templates(text: str, renderers: Renderers = _renderer_for) -> str:
    """Replace each template in wikitext with its text, a hole, a paragraph break or nothing."""
    return replace_outermost(text, _BRACES, partial(_expand, renderers), _FIELD_LINES)


def _arguments(expanded: str) -> tuple[list[str], dict[str, str]]:
    """Split `name|a|key=b`, in which nested templates are already expanded."""
    parts = _PART.findall(expanded)
    if ":" in parts[0]:  # A parser function: {{formatnum:8200}}
        parts.insert(1, parts[0].partition(":")[2])
    positional, named = [], {}
    for part in parts[1:]:
        key, equals, value = part.partition("=")
        if equals and not re.search(r"[\[<]", key):
            named[key.strip().lower()] = value.strip()
        else:
            positional.append(part.strip())
    while str(len(positional) + 1) in named:
        positional.append(named[str(len(positional) + 1)])
    return positional, named


def _expand(renderers: Renderers, text: str, start: int, end: int) -> str:
    inner = text[start + 2 : end - 2]
    name = _AFTER_NAME.split(inner[:200], maxsplit=1)[0]
    render = renderers(" ".join(name.replace("_", " ").lower().split()).removeprefix("template:"))
    if isinstance(render, str) and "{" not in render:
        return render  # Its arguments, which may be a whole infobox, need not be read.
    if render:
        positional, named = _arguments(expand_templates(inner, renderers))
        if callable(render):
            return render(*positional, **named)
        return _filled(render, named | {str(place): value for place, value in enumerate(positional)})
    before, after = text[max(start - 8, 0) : start], text[end : end + 3]
    starts_line = start == 0 or before.endswith("\n")
    if starts_line and ("\n" in inner or after[:1].isupper() or after == "'''"):
        return BLOCK
    # A template straight after punctuation and before a space is taken for a footnote.
    if _ENDS_CLAUSE.search(before) and not after[:1].strip():
        return ""
    return HOLE


def _filled(choices: str, values: dict[str, str]) -> str:
    """Return the first of the texts whose arguments are all given, or else a hole."""
    for text in choices.split("|"):
        if all(values.get(name) for name in _ARGUMENT.findall(text)):
            return _ARGUMENT.sub(lambda name: values[name[1]], text)
    return HOLE
