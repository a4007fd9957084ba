import pytest

from wordstill.ingest.sources.text.escapes import unescape
from wordstill.ingest.sources.text.html import html_blocks
from wordstill.ingest.sources.text.markdown import markdown_blocks

ONE, TWO = "The mill grinds rye on Mondays.", "Its wheel was rebuilt after the flood."


def kept(blocks):
    return [block.text for block in blocks if not block.left_out]


def kinds(blocks):
    return [(block.kind.value, block.text) for block in blocks if not block.left_out]


def left_out(blocks):
    return [(block.left_out, block.text) for block in blocks if block.left_out]


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (html_blocks, "<ul><li>Oak stool<li><p>pine shelf</p><li>Rule, 12 in.</ul>"),
        (markdown_blocks, "- Oak stool\n- [x] pine shelf\n\n- Rule, 12 in."),
    ],
)
def test_short_list_items_are_kept(read, text):
    assert kinds(read(text)) == [("item", "Oak stool"), ("item", "pine shelf"), ("item", "Rule, 12 in.")]


def test_a_term_stands_directly_before_its_definition():
    page = (
        '<dl><dt>-q<dt>RPM<sup class="reference">[2]</sup> <a href="#rpm">¶</a><dd><p>Turns a minute</p>'
        f"<dt>Empty<dd> <dt>Sample<dd><pre>x = 1</pre><dt>Last</dl><p>{ONE}"
    )
    blocks = html_blocks(page)
    assert [block.text for block in blocks[:4]] == ["-q", "RPM", "Turns a minute", "[2]"]
    assert [text for kind, text in kinds(blocks) if kind == "term"] == ["-q", "RPM"]
    assert kinds(markdown_blocks(f"Mill\n: {ONE}")) == [("term", "Mill"), ("sentence", ONE)]


@pytest.mark.parametrize(
    "middle",
    [
        '<math><semantics><mi>rye</mi><annotation encoding="x">\\rye</annotation></semantics></math>',
        "<grain-name>r<x:y>y</x:y>e</grain-name>",
        '<a href="#fnord">rye</a>',
        '<a href="#footnotes">rye</a>',
        'rye<a href="#fn1"><sup>1</sup></a>',
        "rye<script>let a;</script><svg><title>Icon</title></svg>",
        "<ruby>rye<rt>rai</rt></ruby>",
        "<button>rye</button>",
        "rye<br>",
    ],
)
def test_inline_elements_do_not_cut_a_sentence(middle):
    assert kinds(html_blocks(f"<p>The mill grinds {middle} on Mondays.</p>")) == [("sentence", ONE)]


@pytest.mark.parametrize(
    "page",
    [
        "<aside><p>{}</p></aside>",
        "<div hidden><p>{}</p></div>",
        '<div style="display: none">{}</div>',
        "<header>{}</header>",
        "<footer>{}</footer>",
        "<noscript>{}</noscript>",
        '<div class="has-sidebar nav"><a href="/"></a><p>{}</div>',
        '<section id="cookie-consent"><p>{}</section>',
        "<nav><main>{}",
        "<pre>{}</pre>",
        "<html><body></body></html><p>{}",
        "<div>" * 3000 + "{}",
    ],
    ids=lambda page: page[:30],
)
def test_content_is_kept_wherever_it_stands(page):
    assert kept(html_blocks(page.format(ONE))) == [ONE]


@pytest.mark.parametrize(
    ("furniture", "reason", "text"),
    [
        ('<div role="dialog"><p>We count your visits.</p></div>', "dialogs", "We count your visits."),
        ('<div id="cookieBar">We use cookies.<p><button>OK</button></div>', "dialogs", "We use cookies. OK"),
        (
            '<div class="pager"><p>How does a mill wheel turn?<p><a href="b">Next</a></div>',
            "navigation",
            "How does a mill wheel turn? Next",
        ),
        ("<nav>Home</nav>", "navigation", "Home"),
        ('<div class="navheader"><p>Mills<p><a href="b">Next</a></div>', "navigation", "Mills Next"),
        ('<ol><li><a href="#a">A</a><li><a href="#b">B</a><li><a href="c">C</a></ol>', "navigation", "A B C"),
        ("<footer>© Millers of the valley.</footer>", "page headers and footers", "© Millers of the valley."),
        ("<pre><code>grind --fine</code></pre>", "code", "grind --fine"),
    ],
)
def test_furniture_is_returned_with_a_reason(furniture, reason, text):
    blocks = html_blocks(f"{furniture}<p>{ONE}</p>")
    assert kept(blocks) == [ONE]
    assert {why for why, _ in left_out(blocks)} == {reason}
    assert " ".join(words for _, words in left_out(blocks)) == text


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (f"<p>In May<br>{ONE}", ["In May", ONE]),
        ("<p>oak stool<br>pine shelf<br>elm bench", ["oak stool", "pine shelf", "elm bench"]),
        (f"<p><span>In May</span><span>{ONE}</span>", [f"In May {ONE}"]),
        ("<p><b>W</b><i>heel</i> <code><b>get</b><b>Name</b></code>", ["Wheel getName"]),
    ],
)
def test_words_that_a_reader_sees_apart_are_not_glued(page, expected):
    assert kept(html_blocks(page)) == expected


def test_captions_and_cells_are_not_sentences():
    page = (
        '<title>Mills</title><h1>Mills</h1><p class="title">Sizes</p>'
        "<table><caption>By age</caption><tr><td><p>oak wheel</table><p>Table 3.12 lists them.<h2>Rye</h2>"
    )
    assert kinds(html_blocks(page)) == [
        ("title", "Mills"),
        ("line", "Sizes"),
        ("line", "By age"),
        ("cell", "oak wheel"),
        ("sentence", "Table 3.12 lists them."),
        ("heading", "Rye"),
    ]


@pytest.mark.parametrize(
    "layout",
    [
        '!!! warning "Dust"\n\n    ONE\n\n???+ note\n    TWO',
        '=== "Old"\n\n    ONE\n\n    === "New"\n        ```\n        x = 1\n        ```\n        TWO',
        ":::tip[Dust]\nONE\n:::\nTWO",
        "::: {.note}\nONE\n\nTWO",
        "````{note}\n:class: wide\nONE\n```{code-block} c\nint x;\n```\n````\n(wheel)=\nTWO",
        "> [!NOTE]\n> ONE\n\nTWO",
        "---\ntitle: Mills\n...\n\nONE\n\n---\n\nTWO",
        "---\r\n# A comment\r\nlayout: post\r\n\r\n---\r\nONE\r\n\r\nTWO",
        "+++\ndraft = true\n\n[params]\nx = 1\n+++\nONE\n\nTWO",
        "---\n\nONE\n\n---\n\nTWO",
        "import A from 'a';\nimport {\n  B\n} from 'b';\n\nONE\n\n<A wide />\n\nexport const c = 1;\n\nTWO",
        "<Tabs\n  on={[{a: () => 1}]}>\n    <Tab>\n        ONE\n    </Tab>\n</Tabs>\n{/* hm */}\nTWO",
        "{{< box warning >}}\nONE\n{{< /box >}}\nTWO",
        "{% if a %}\nONE\n{% endif %}\n{% highlight c %}\nint x;\n\nint y;\n{% endhighlight %}\nTWO",
        '<div class="grid" markdown>\nONE\n{: .wide }\n</div>\n\n$$\nx^2\n$$\n\nTWO',
        'ONE\n\n<iframe\n  style={{ top: 0 }}\n></iframe>\n\n<video src="a" />\n\nTWO',
        '{{< tab lang="toml" >}}\nx = 1\n{{< /tab >}}\n{{< tab lang="en" >}}\nONE\n{{< /tab >}}\nTWO',
        "<!-- option -->\n\n:   ONE\n\n    !!! note\n        TWO",
        "ONE[^a]\n\n[^a]: TWO",
        "ONE\n\n    TWO",
    ],
)
def test_dialects_of_markdown_give_their_prose_and_no_debris(layout):
    blocks = markdown_blocks(layout.replace("ONE", ONE).replace("TWO", TWO))
    assert [text for kind, text in kinds(blocks) if kind == "sentence"] == [ONE, TWO]
    assert set(kept(blocks)) <= {ONE, TWO, "Dust", "Note", "Old", "New", "Mills"}


@pytest.mark.parametrize(
    "middle",
    [
        '[rye]({{< ref "rye.md" >}})',
        "[rye]({{ site.url }}/rye){ .wide }",
        '{{< tip text="rye" id="3" >}}',
        "<Tip on={{a: 1}}>rye</Tip>",
        "[rye][defined.elsewhere]",
        "++rye++",
        "{term}`rye <grain>`",
        ":material-grain: $rye$",
    ],
)
def test_inline_dialects_leave_the_sentence_whole(middle):
    assert kept(markdown_blocks(f"The mill grinds {middle} on Mondays.")) == [ONE]


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5, or $10 at 10:30:15.",
        "import duties rose from May.",
        "A List<String> holds {a, b}.",
        "Add a <script> tag.",
    ],
)
def test_prose_that_resembles_syntax_is_kept(text):
    assert kept(markdown_blocks(f"{text}\n\n{ONE}\n\n<script>let a;</script>")) == [text, ONE]


def test_front_matter_and_code_are_counted():
    blocks = markdown_blocks("---\ntitle: 'Mills'\nlayout: post\n---\n# Mills\n```\ngrind --fine\n```")
    assert kinds(blocks) == [("title", "Mills")]
    assert left_out(blocks) == [("front matter", "layout: post"), ("code", "grind --fine")]


def test_deep_nesting_loses_no_words():
    text = "".join(f"{'  ' * depth}- rye\n" for depth in range(80)) + f"\n{ONE}"
    assert " ".join(kept(markdown_blocks(text))).count("rye") == 81


def test_a_list_of_linked_titles_is_kept_but_a_menu_is_not():
    def left_out(labels):
        items = "".join(f'<li><a href="/{n}">{label}</a>' for n, label in enumerate(labels))
        return {block.left_out for block in html_blocks(f"<ul>{items}</ul>")}

    assert left_out(["Brass garden tap, large", "Hose reel with a crank", "Steel rake, 12 teeth"]) == {None}
    assert left_out(["Home", "Shop", "About us"]) == {"navigation"}


@pytest.mark.parametrize(
    "banner",
    [
        '<div class="notice">We use cookies to count visits. <a href="/privacy">Learn more</a></div>',
        '<div id="x7"><p>This site stores cookies on your device.</p><button>Got it</button></div>',
        '<div class="cookie-bar"><p>By staying here you agree to our cookies.</p></div>',
    ],
)
def test_a_consent_banner_beside_the_content_is_left_out(banner):
    recipe = "Bake the cookies for ten minutes."
    page = f"{banner}<main><div><p>{recipe}</p></div></main><div><p>{TWO}</p></div>"
    assert kept(html_blocks(page)) == [recipe, TWO]
    assert kept(html_blocks(f"<div><p>{recipe}</p><button>Print</button></div>"))[0] == recipe


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("See [[Water mills|the mill]] and [[Weirs]].![[map.png]]", "See the mill and Weirs."),
        ("Take x[[1]] if [[ -f a ]] holds.", None),
    ],
)
def test_a_wiki_link_gives_its_label(written, read):
    assert kept(markdown_blocks(written)) == [unescape(written)] == [read or written]
