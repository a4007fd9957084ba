"""The tasks that score stored entries and their relations."""

import pytest
from templates import template

from wordstill import db, distil, query


def figures(rows):
    return {(row["group"], row["metric"]): row["value"] for row in rows}


@template
def judged(store):
    """By cosine, the entry of colour is colouring, tint, color. Judging turns that round."""
    vectors = {"colour": [1, 0, 0], "colouring": [9, 1, 0], "tint": [4, 1, 0], "color": [1, 1, 1]}
    db.add_space(store, "paints", vectors)
    distil.judge(store, pairs=0)


@pytest.mark.parametrize(
    "content",
    [
        "colour\tcolor, zebra\tvariant\ncolour\tcolouring\tform\nzebra\ttint\tform\n",
        '\ufeffKind,Term,Expected\r\nVariant,Colour,"color, zebra"\r\n\r\n'
        "form,colour,colouring\r\nform,zebra,tint",
    ],
)
def test_terms_are_scored_by_their_place_in_the_entry(store, judged, write, content):
    found = figures(query.evaluate(store, "terms", data=write("mine.txt", content)))
    assert found["all", "hit@5"] == pytest.approx(200 / 3)
    assert (found["covered", "hit@5"], found["covered", "hit@1"]) == (100, 50)
    assert found["covered", "mrr"] == pytest.approx(100 * (1 + 1 / 3) / 2)
    assert (found["covered, variant", "labelled synonym"], found["covered, form", "labelled synonym"]) == (
        100,
        0,
    )


def test_a_list_of_forbidden_pairs_counts_those_called_equal(store, judged, write):
    listed = write("mine-never.tsv", "color\tcolour\ncolour\tcolouring\n")
    assert figures(query.evaluate(store, "terms", data=listed))["all", "labelled synonym"] == 50


def test_the_thesaurus_task_ranks_by_entries_when_asked(store, judged, write):
    options = {"data": write("gold.txt", "colour => color\n"), "queries": ["colour"]}
    scores = [query.evaluate(store, "thesaurus", entries=entries, **options)[0] for entries in (False, True)]
    assert [row["value"] for row in scores] == pytest.approx([100 / 3, 100])


def test_relations_are_scored_for_words_that_the_space_lacks_too(store, judged, write):
    listed = write(
        "pairs.tsv", "valid\tinvalid\tantonym\nipv4\tipv6\tcontrast\nflammable\tinflammable\tsynonym\n"
    )
    found = figures(query.evaluate(store, "relations", data=listed))
    assert found == pytest.approx(
        {("all", "accuracy"): 200 / 3, ("contrast", "f1"): 80, ("synonym", "f1"): 0}
    )


@pytest.mark.parametrize(
    ("task", "content", "message"),
    [
        ("terms", "colour\tcolor\ntint\n", "Line 2 .* too few"),
        ("terms", "", "no rows"),
        ("relations", "big\tsmall\tcousin\n", "'cousin'. Use one of"),
    ],
)
def test_a_faulty_list_is_refused_by_its_line(store, judged, write, task, content, message):
    with pytest.raises(db.InputError, match=message):
        query.evaluate(store, task, data=write("mine.tsv", content))
