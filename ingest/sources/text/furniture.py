"""Recognise the parts of a web page that surround its content: menus, dialogs and footers.

A name such as `sidebar` or `toc` is only a hint, so each element is judged by what it holds as well.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

NAVIGATION, DIALOGS, PAGE_MARGINS = "navigation", "dialogs", "page headers and footers"

_LISTS = {"ul", "ol", "dl", "menu"}
_CONTAINERS = _LISTS | {"div", "section", "aside", "header", "footer", "table", "form", "details"}
_NAVIGATION_ROLES = {"navigation", "menu", "menubar", "search", "doc-toc"}
_NAVIGATION_NAME = re.compile(
    r"(?<![a-z])(?:nav(?:bar|header|footer|igation|box)?|menu|toc|toctree|breadcrumbs?|pagination|pager|sidebar)"
    r"(?![a-z])"
)
_CONSENT_NAME = re.compile(r"consent|gdpr|cookie.*(?:banner|notice|popup|bar)")
_FOOTER_NAME = re.compile(r"(?<!\S)(?:site[-_]?|page[-_]?)?footer(?!\S)")
_LONGEST_LABEL = 12  # Letters. Longer links in a list may be the titles of products or articles.
_LONGEST_NOTICE = 1000  # Letters. Anything longer is a page about cookies, and not a banner.


class Tally(NamedTuple):
    """Counts what an element holds. Text is counted in letters, since not every script has spaces."""

    letters: int = 0
    linked: int = 0  # Letters in links that stay within the site.
    prose: int = 0  # Letters in blocks that read as sentences.
    links: int = 0
    cookies: int = 0  # Blocks, other than links, that mention cookies.
    articles: int = 0  # Elements that say they are the content, such as <main>.


def furniture_in(tag: str, attributes: Mapping[str, str], held: Tally, in_article: bool | None) -> str | None:
    """Return the reason to leave out an element, or None if it may be content.

    `in_article` is None if the page does not say where its content is.
    """
    if held.articles or not held.letters:
        return None
    role = attributes.get("role")
    if tag == "dialog" or role in ("dialog", "alertdialog"):
        return DIALOGS
    if tag == "nav" or role in _NAVIGATION_ROLES:
        # A <nav> that was never closed holds the rest of the page.
        return None if held.prose > max(200, held.letters / 2) else NAVIGATION
    if tag not in _CONTAINERS:
        return None
    names = f"{attributes.get('class', '')} {attributes.get('id', '')}".lower()
    if held.links and not held.prose and _NAVIGATION_NAME.search(names):
        return NAVIGATION
    only_links = tag in _LISTS and held.links >= 3 and held.linked >= 0.95 * held.letters
    if only_links and held.letters < _LONGEST_LABEL * held.links:
        return NAVIGATION
    if in_article:
        return None
    may_be_notice = _CONSENT_NAME.search(names) or (in_article is False and tag != "footer")
    if may_be_notice and held.cookies and held.letters < _LONGEST_NOTICE:
        return DIALOGS
    if tag == "footer" or role == "contentinfo" or _FOOTER_NAME.search(names):
        return PAGE_MARGINS
    return None
