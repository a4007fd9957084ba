"""Teach markdown-it the syntax of documentation sites: MkDocs, MDX, Hugo, Liquid, MyST and GitHub.

These share one shape. A marker stands on a line of its own, perhaps with a title, and what follows is
Markdown, even if it is indented. So no marker needs to be matched with its end, and one that is left open
swallows nothing.
"""

import re
from html import escape

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.utils import EnvType

from wordstill.ingest import limits
from wordstill.ingest.corpus.accounting import CODE
from wordstill.ingest.sources.text.elements import BLOCK_TAGS, marked
from wordstill.ingest.sources.text.escapes import WIKI_LINK

_LONGEST_TAG = 4000
# {{< hugo >}}, {{% hugo %}} and {% liquid %}. None holds the start of another, which keeps searches short.
SHORTCODE = r"\{\{[<%](?:(?!\{\{)[\s\S])*?[>%]\}\}|\{%(?:(?!\{%)[\s\S])*?%\}"
VARIABLE = r"\{\{[^{}\n]*+\}\}"
_COMMENT = r"\{/\*(?:(?!\{/\*)[\s\S])*?\*/\}"
_ATTRIBUTES = r"""\{(?::[^{}\n]*+| ?(?:\.[^\W\d]|#\w|[\w-]+=["'\w])[^{}\n]*+)\}"""
# Groups are atomic, not possessive, since `re` matches those wrongly before Python 3.11.5.
_BRACES = r"\{(?>(?:[^{}]|\{(?>(?:[^{}]|\{(?>(?:[^{}]|\{[^{}]*+\})*)\})*)\})*)\}"
_TAG = re.compile(
    r"<(?P<end>/?)(?P<name>[A-Za-z][\w.-]*+)(?=[\s/>])"
    rf"""(?>(?:[^<>{{"']|"[^"]*+"|'[^']*+'|{_BRACES})*)>[ \t]*+"""
)
_MARKERS = [
    re.compile(rf"(?:{pattern})[ \t]*+$", re.MULTILINE)
    for pattern in (
        r'===[+!]{0,2} +"(?P<title>.*)"',  # A tab.
        # A container, and the options of a MyST directive.
        r":{3,}+ *+(?:\{[^{}\n]*+\}|[\w.-]++)?(?P<title>.*+)(?>(?:\n[ \t]*+:[\w-]+:(?: .*+)?$)*)",
        r"/{3,}+(?: *+[\w-]++(?: *+\|(?P<title>.*+))?)?",  # A block of PyMdown.
        r"\[![A-Za-z]+\][+-]?(?P<title>.*+)",  # An alert.
        r"\[\[?_?(?:TOC|toc)_?\]\]?|-+8<-+.*+|\([\w.:-]+\)=",  # Contents, a snippet, a link's target.
        r"\*\[[^\]\n]+\]:(?P<title>.*+)",  # An abbreviation.
        rf"(?>(?:(?>{SHORTCODE}|{_COMMENT}|{_ATTRIBUTES})[ \t]*+)+)",
    )
]
_CODE_SHORTCODE = re.compile(
    r"\{(?:\{[<%]|%-?) *+(?!.*/>\}\})(highlight|mermaid|comment|\w{1,20}(?= .*\blang(?:uage)?=))\b"
)
_MODULE_LINE = re.compile(
    r"""import (?:["'{*]|\w+(?:, *[{*]| from ["']))"""
    r"|export (?:\{|\*|default \w+(?:;|\(|$| \w*\()|(?:const|let|var) \w+ *[=:]|(?:async )?function \w+\()",
    re.MULTILINE,
)
_ICON = r"(?<![\w:]):[a-z][a-z0-9_+-]{1,60}:(?![\w:])"
_NOTE_MARK = r"\[\^[^\s\[\]]{1,100}\]"
_INLINE_NOISE = re.compile(rf"{SHORTCODE}|{_COMMENT}|(?P<code>{VARIABLE}|{_ICON})|{_ATTRIBUTES}|{_NOTE_MARK}")
_ROLE = re.compile(r"\{[\w:-]{1,40}\}`~?(?P<text>[^`<]*+)(?:<[^`<>]*>)?`")
_KEYS = re.compile(r"(?<![\w+])\+\+(\w[\w+-]{0,40}?)\+\+(?![\w+])")
_RAW_TAGS = {"pre", "script", "style", "textarea", "title", "iframe", "xmp", "plaintext"}


def dialects_plugin(parser: MarkdownIt) -> None:
    """Add the rules to a parser, which must then be given an `env` from `environment_for`."""
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("table", "too_deep", _too_deep)
    parser.block.ruler.after("fence", "marker", _marker, {"alt": interrupts})
    parser.block.ruler.after("fence", "embedded_code", _embedded_code)
    parser.block.ruler.before("paragraph", "lone_definition", _lone_definition)
    parser.inline.ruler.before("autolink", "dialect", _inline)


def environment_for(text: str) -> EnvType:
    """Return what the rules need to know about a whole document."""
    # A site may define a link's label in another file, and markdown-it would then show the brackets.
    labels = re.findall(r"(?<![\w\]])\[[^\[\]]++\]\[([^\W\d][^\[\]]++)\]", text)
    return {
        "references": {normalizeReference(label): {"href": "_", "title": ""} for label in labels},
        "closed": set(re.findall(r"</([\w.-]+)", text)),
        "failed_searches": 0,
    }


def left_out_html(text: str, reason: str = CODE, tag: str = "pre") -> str:
    """Return an element whose text is counted but not stored."""
    return marked(tag, escape(text), reason)


def _too_deep(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Take a line as it stands when nesting nears the depth at which markdown-it drops the rest."""
    if state.level < limits.NESTING - 5:
        return False
    state.push("markup", "", 0).content = f"<p>{escape(state.getLines(line, line + 1, 0, False))}</p>"
    state.line = line + 1
    return True


def _embedded_code(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Read MDX's imports and exports, and code between two shortcodes."""
    start, last = state.bMarks[line] + state.tShift[line], line + 1
    if _MODULE_LINE.match(state.src, start):
        while last < end and not (
            state.isEmpty(last - 1) and state.src[state.bMarks[last]] not in " \t\n})]"
        ):
            last += 1
        markup = left_out_html(state.getLines(line, last, 0, False))
    elif (found := _CODE_SHORTCODE.match(state.src, start)) and state.env["failed_searches"] < 20:
        ending = re.compile(rf"[<%]-? *(?:/ ?|end){found[1]}\b")
        while not ending.search(state.src, state.bMarks[last - 1], state.eMarks[last - 1]):
            if last >= end:
                state.env["failed_searches"] += 1  # With no limit, these would take quadratic time.
                return False
            last += 1
        # The language may be a human one, so a bare <pre> leaves the text to be judged by its words.
        markup = f"<pre>{escape(re.sub(SHORTCODE, '', state.getLines(line, last, 0, False)))}</pre>"
    else:
        return False
    state.push("markup", "", 0).content = markup
    state.line = last
    return True


def _marker(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Read a marker, or a line of nothing but tags, and then the Markdown that is indented under it."""
    if state.is_code_block(line):
        return False
    start = state.bMarks[line] + state.tShift[line]
    limit = min(start + _LONGEST_TAG, state.eMarks[end - 1])
    title = markup = ""
    if state.src.startswith("<", start):
        stop, markup = _tags_at(state, start, limit, in_paragraph=silent)
    elif found := next(filter(None, (marker.match(state.src, start, limit) for marker in _MARKERS)), None):
        stop, title = found.end(), found.groupdict().get("title") or ""
    else:
        return False
    if stop == start or state.src[stop : stop + 1] not in ("\n", ""):
        return False
    if silent:
        # In a paragraph, a shortcode that gives a word is part of the sentence.
        return ' text="' not in state.src[start:stop]
    state.push("markup", "", 0).content = markup or "<hr>"
    if title := title.strip().removeprefix("[").removesuffix("]"):
        state.push("label_open", "legend", 1)
        inline = state.push("inline", "", 0)
        inline.content, inline.children = title, []
        state.push("label_close", "legend", -1)
    state.line = line + 1 + state.src.count("\n", start, stop)
    _read_indented(state, state.sCount[line], end)
    return True


def _lone_definition(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Read a definition whose term is not a line of text, but a comment or a tag."""
    start = state.bMarks[line] + state.tShift[line]
    width = state.skipSpaces(start + 1) - start
    if not state.src.startswith(": ", start) or start + width >= state.eMarks[line]:
        return False
    before = state.bMarks[line], state.tShift[line], state.sCount[line]
    state.bMarks[line], state.tShift[line] = start + width, 0
    state.sCount[line] += width
    _read_indented(state, before[2], end)
    state.bMarks[line], state.tShift[line], state.sCount[line] = before
    return True


def _read_indented(state: StateBlock, indent: int, end: int) -> None:
    outer_indent = state.blkIndent
    state.level += 1
    while (line := state.skipEmptyLines(state.line)) < end and state.sCount[line] > max(indent, outer_indent):
        state.blkIndent = state.sCount[line]
        state.md.block.tokenize(state, line, end)
    state.level -= 1
    state.blkIndent = outer_indent


def _tags_at(state: StateBlock, start: int, limit: int, *, in_paragraph: bool) -> tuple[int, str]:
    """Return where a run of tags ends, and the same tags as HTML."""
    markup = ""
    while (tag := _TAG.match(state.src, start, limit)) and tag["name"].lower() not in _RAW_TAGS:
        is_inline = tag["name"].lower() not in BLOCK_TAGS and not _is_component(tag["name"])
        if not _is_paired(tag, state.env["closed"]) or (in_paragraph and is_inline):
            break
        start, markup = tag.end(), markup + _as_html(tag)
    return start, markup


def _is_component(name: str) -> bool:
    is_old_html = name.isupper() and name.lower() in BLOCK_TAGS | _RAW_TAGS | {"br"}
    return name[0].isupper() and not is_old_html


def _is_paired(tag: re.Match[str], closed: set[str]) -> bool:
    """Return whether a tag is closed somewhere, unlike the one in List<String>."""
    return tag["name"] in closed or tag[0].rstrip().endswith("/>")


def _as_html(tag: re.Match[str]) -> str:
    """Return a tag without what only JSX can read. A component's tag gives nothing."""
    if _is_component(tag["name"]):
        return ""
    if tag[0].rstrip().endswith("/>") and tag["name"].lower() not in ("br", "hr"):
        return ""  # It holds no text.
    return f"<{tag['end']}{tag['name']}>" if "{" in tag[0] else tag[0].rstrip()


def _inline(state: StateInline, silent: bool) -> bool:
    """Read a JSX tag, shortcode, variable, list of attributes, icon, key, role, wiki link or note's mark."""
    if state.src[state.pos] not in "<{:+[!":
        return False
    span = state.src, state.pos, min(state.pos + _LONGEST_TAG, state.posMax)
    if found := _TAG.match(*span):
        name, written = found["name"], found[0].rstrip()
        is_jsx = _is_component(name) or "{" in written or written.endswith("/>")
        opens_raw_text = name in _RAW_TAGS and not found["end"] and not written.endswith("/>")
        if opens_raw_text and state.src.find(f"</{name}", state.pos, state.pos + 10 * _LONGEST_TAG) < 0:
            markup = escape(written)  # A mention of <script> must not hide the text up to a real one's end.
        elif is_jsx and _is_paired(found, state.env["closed"]):
            markup = _as_html(found)
        else:
            return False
    elif found := _ROLE.match(*span) or WIKI_LINK.match(*span) or _KEYS.match(*span):
        markup = escape((found[1] or "").strip())
    elif found := _INLINE_NOISE.match(*span):
        shown = re.search(r'\stext="([^"]*)"', found[0])
        markup = escape(shown[1]) if shown else left_out_html(found["code"] or "", CODE, "span")
    else:
        return False
    if not silent:
        state.push("markup", "", 0).content = markup
    state.pos += len(found[0].rstrip())
    return True
