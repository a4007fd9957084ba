"""Cut a Markdown document into blocks, by way of HTML."""

import re
from collections.abc import Sequence
from functools import cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from wordstill.ingest import limits
from wordstill.ingest.corpus.accounting import FRONT_MATTER
from wordstill.ingest.corpus.documents import Block
from wordstill.ingest.sources.text.dialects import (
    SHORTCODE,
    VARIABLE,
    dialects_plugin,
    environment_for,
    left_out_html,
)
from wordstill.ingest.sources.text.html import html_blocks
from wordstill.ingest.sources.text.markup import escape_stray_brackets

_FRONT_MATTER = re.compile(r"\s*+(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_SETTING = re.compile(r"""\s*+(?:#.*\n\s*+)*(?:["']?[\w.$-]+(?: [\w-]+)?["']? *(?::\s|=)|\[.*\]\n)""")
_TITLE = re.compile(r"^title *[:=] *(?:[>|][-+]?)?(.*(?:\n[ \t]+\S.*)*)", re.MULTILINE | re.IGNORECASE)
# A link's address may not hold spaces, so a template there would undo the link.
_TEMPLATE_ADDRESS = re.compile(rf"(\]\([^\s(){{\[\]]*+|\]: +)(?:(?:{SHORTCODE}|{VARIABLE})[^\s(){{]*+)+")
_DIRECTIVE = re.compile(r"\{([\w:-]+)\}(.*)|mdx-code-block")
_CODE_DIRECTIVE = re.compile(
    r"code|include|math|mermaid|graphviz|raw|eval|toctree|doctest|test|auto|python|^r$"
)
_OPTIONS = re.compile(r"(?::[\w-]+:.*\n)*")
_DEEPEST_DIRECTIVE = 8


def markdown_blocks(text: str) -> list[Block]:
    """Return all the text of a Markdown document, in order."""
    head, body = _split_front_matter(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")))
    page = _parser().render(_TEMPLATE_ADDRESS.sub(r"\1_", body), environment_for(body))
    return html_blocks(head + escape_stray_brackets(page))


def _split_front_matter(text: str) -> tuple[str, str]:
    """Return the front matter as HTML, and the rest of the text.

    A document may also open with a rule, so what follows the dashes must look like settings.
    """
    found = _FRONT_MATTER.match(text)
    if not found or not _SETTING.match(found[2]):
        return "", text
    settings, head = found[2], ""
    if title := _TITLE.search(settings):
        words = re.sub(r"""^(["'])(.*)\1$""", r"\2", " ".join(title[1].split()))
        head = f"<title>{escape(words)}</title>"
        settings = settings[: title.start()] + settings[title.end() :]
    return head + left_out_html(settings, FRONT_MATTER), text[found.end() :]


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": limits.NESTING}, renderer_cls=_Renderer)
    parser.enable(["table", "strikethrough"])
    parser.use(admon_plugin).use(deflist_plugin).use(tasklists_plugin).use(dialects_plugin)
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    parser.disable("footnote_ref")  # It takes quadratic time on "[^[^[^", so our own rule reads the marks.
    # With these options, "$5 or $10" is not a formula.
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, allow_blank_lines=False)
    for name in ("markup", "footnote_reference_open", "footnote_reference_close"):
        parser.add_render_rule(name, lambda _, tokens, index, *__: tokens[index].content)
    for name in ("math_block", "math_block_label"):
        parser.add_render_rule(name, lambda _, tokens, index, *__: left_out_html(tokens[index].content))
    return parser


class _Renderer(RendererHTML):
    """Writes the HTML that `html_blocks` reads. Each method renders the tokens of its name."""

    def code_block(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        """Leave indented text to be judged by its words, since people also indent quotations."""
        return f"<pre>{escape(tokens[idx].content)}</pre>"

    def html_block(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        """Read the links and emphasis inside HTML, as most site generators do."""
        content = tokens[idx].content
        if re.search(r"<(?:pre|script|style|!--)", content, re.IGNORECASE):
            return content
        return f"{_parser().renderInline(content, env)}<hr>"

    def fence(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        """Render fenced code, or the Markdown inside a MyST directive."""
        content, directive = tokens[idx].content, _DIRECTIVE.match(tokens[idx].info.strip())
        name, argument = directive.groups("") if directive else ("", "")
        depth = env.get("depth", 0)
        if not directive or _CODE_DIRECTIVE.search(name) or depth >= _DEEPEST_DIRECTIVE:
            return left_out_html(content)
        body = _OPTIONS.sub("", content, count=1)
        settings = content[: len(content) - len(body)]
        label = "" if name in ("image", "figure") else _parser().renderInline(argument, env)
        inner = _parser().render(body, {**env, "depth": depth + 1})
        return f"<legend>{label}</legend>{left_out_html(settings)}{inner}"
