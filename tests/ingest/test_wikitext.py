from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import prose
from wordstill.ingest.corpus.documents import Document
from wordstill.ingest.sources.wiki.holes import HOLE, PRONUNCIATION
from wordstill.ingest.sources.wiki.prose import article_sentences

CASES = {
    "The ''Heron'''s mast broke.": ["The Heron's mast broke."],
    "The '''Heron''''s mast broke.": ["The Heron's mast broke."],
    "The '''ship''' left l'''Ancre'' at noon.": ["The ship left l'Ancre at noon."],
    "The '''''Heron''''' is ''old.\nThe '''mast is new.": ["The Heron is old.", "The mast is new."],
    "'''水獭'''（{{zzname|otter}}）是-{zh-hans:动物; zh-hant:動物}-。它吃-{鱼}-。": [
        "水獭是动物。",
        "它吃鱼。",
    ],
    "'''แมว'''ชอบกิน[[ปลา]]": ["แมวชอบกินปลา"],
    "The canal runs {{convert|14|km|mi}} to the sea.": ["The canal runs 14 km to the sea."],
    "It is {{cvt|3|to|5|m}} or {{convert|6|ft|2|in|m}} deep.": ["It is 3 to 5 m or 6 ft 2 inches deep."],
    "It holds {{convert|9|Moilbbl}} now. It is {{convert|2|sqmi}} wide.": ["It is 2 square miles wide."],
    "The town had {{formatnum:8200}} residents.": ["The town had 8200 residents."],
    "{{As of|2019|5}}, it grew by {{frac|1|2}}.": ["As of May 2019, it grew by 1/2."],
    "Bakers call it {{lang|fr|levain}} in {{nowrap|rural areas}}.": ["Bakers call it levain in rural areas."],
    "{{nihongo|Miso|味噌}} suits {{w|Rye|rye}} {{nowrap|1=[[Bread|loaves]]}}.": ["Miso suits rye loaves."],
    "The bell weighs {{zzmass|4}} and hangs low. It rings daily.{{cn}}": ["It rings daily."],
    "It rings.{{zznote|a}} {{zzname|b}} Smith cast it. It fell in {{zzyear}}. All wept.": [
        "It rings.",
        "All wept.",
    ],
    "The '''tarn''' ({{IPAc-en|t|ɑːr|n}}) is a lake (often small).": ["The tarn is a lake (often small)."],
    "'''Ada''' {{IPAc-en|eɪ}} ({{respell|AY}}; born 1950) sails.": ["Ada (born 1950) sails."],
    "{|\n| colspan=2 | Yield\n{|\n| 7\n|}\nNine is high.\n|}\nBarley ripens in July.": [
        "Barley ripens in July."
    ],
    "<table><tr><td>Cells are here.</td></tr></table>Barley ripens.": ["Barley ripens."],
    'Eels migrate.<ref name=a/> They spawn at sea.<ref name="b/c">Fish Atlas, p. 4.</ref>': [
        "Eels migrate.",
        "They spawn at sea.",
    ],
    "Eels migrate. They go.<ref>Fish Atlas. Page four.\nThey return.": ["Eels migrate.", "They go."],
    "[[File:Kiln.jpg|thumb|200px|A [[kiln]] at dusk]]Clay hardens in fire.": ["Clay hardens in fire."],
    "[[File:K.jpg|See [https://example.org this]]]\nClay hardens.[[Category:Clay]][[fr:Four]]": [
        "Clay hardens."
    ],
    "Two [[fox]]es ate [[:Category:Fruit|fruit]] at [https://example.org the farm].": [
        "Two foxes ate fruit at the farm."
    ],
    "She saw [[Alien: Covenant]] and [[wikt:dusk|dusk]].": ["She saw Alien: Covenant and dusk."],
    "Salt&nbsp;&amp; ice melt at &minus;5&#160;°C, so x &lt; 0 and y &gt; 2.": [
        "Salt & ice melt at −5 °C, so x < 0 and y > 2."
    ],
    "{{Infobox|name=''Ada}}\nThe ''ferry'' sails at noon.": ["The ferry sails at noon."],
    "{{Zz box|a=1}}{{zz other}}\nThe ferry sails.": ["The ferry sails."],
    "The area is <math>\\pi r^2</math> exactly. It is flat.": ["It is flat."],
    "Mix in <chem>H2O</chem> now. Sing <score>c d</score> now.": [],
    "<gallery>\nA.jpg|A kiln burns.\n</gallery>": [],
    "The area is\n:<math>a^2</math>\nwhere a is the side. It is flat.": ["It is flat."],
    "__NOTOC__\n== Diet ==\nVoles eat<!-- check --> roots.": ["Voles eat roots."],
    "Voles eat\n<!-- check -->\nroots.": ["Voles eat roots."],
    "{{Infobox bridge\n| span = 40}\n\nThe bridge opened in spring.": ["The bridge opened in spring."],
    "The mayor wrote that {{quote|the dam will hold.}} Work began in May.": [
        "The mayor wrote that the dam will hold.",
        "Work began in May.",
    ],
    "It weighs 6×10<sup>24</sup> kg of CO<sub>2</sub>.": ["It weighs 6×10^24 kg of CO2."],
    "Kinds include:\n* Red ones grow here.\nAll are sweet.": ["All are sweet."],
    "Type <nowiki>a*b</nowiki> here. iPhones ring.": ["Type a*b here.", "iPhones ring."],
    "{{About|x}}\nReeds grow tall.": ["Reeds grow tall."],
    **{
        f"Reeds are many things.\n{{{{{name}}}}}": []
        for name in ["Disambiguation", "dab", "geodis", "Begriffsklärung"]
    },
}


@pytest.mark.parametrize(("wikitext", "expected"), CASES.items(), ids=range(len(CASES)))
def test_sentences_read_as_on_the_page(wikitext, expected):
    assert prose(wikitext) == expected


def test_the_intro_ends_at_the_first_heading_and_losses_are_counted():
    skipped = Counter()
    text = "Voles dig.\n\nThey weigh {{zz|1}} each.\n== Diet ==\nVoles eat roots."
    found = list(article_sentences((), Document("1", "Vole", text), "en", skipped))
    assert [(sentence.in_intro, sentence.left_out) for sentence in found] == [
        (True, None),
        (True, "sentences with markup that has no plain form"),
        (False, None),
    ]


@pytest.mark.parametrize(
    "unit",
    [
        "<b>[[x|{{y|",
        "<ref>",
        "<ref ",
        "<!--",
        "{{a}}",
        "[[",
        "[http://a ",
        "( ",
        "{|\n",
        "{{nowrap|",
        "{{ a ",
        "<a ",
    ],
)
def test_hostile_markup_finishes_and_spares_what_came_before(unit):
    # Quadratic work on this many would outlast the suite.
    assert prose("Voles dig.\n\n" + unit * 200_000) in ([], ["Voles dig."])


MARKUP = [
    "{{",
    "}}",
    "[[",
    "]]",
    "{|",
    "|}",
    "|",
    "<ref>",
    "</ref>",
    "<!--",
    "-->",
    "'''",
    "\n",
    "\n\n",
    "=",
    "(",
    ")",
]
MARKUP += [
    "convert|",
    "IPAc-en|",
    "as of|",
    "quote|",
    "File:",
    "<math>",
    "</math>",
    "&amp;",
    " ",
    "3",
    "Voles dig. ",
    ".",
]


@given(st.lists(st.sampled_from(MARKUP), max_size=40).map("".join))
def test_no_markup_is_ever_stored(wikitext):
    for sentence in prose(wikitext):
        assert not any(
            mark in sentence
            for mark in ["{{", "}}", "[[", "]]", "|", "<ref", "''", "\n", HOLE, PRONUNCIATION]
        )
