"""Random verdicts, in any spelling, have one effect on entries, expansions, searches and every export."""

import csv
import json
import random
from dataclasses import dataclass, field
from itertools import permutations, product
from types import SimpleNamespace

import numpy as np
import pytest
from templates import template

from support import NOUNS, column, invented_sentences, load
from wordstill import db, distil, query
from wordstill.db.relations import Relation
from wordstill.distil.relations.candidates import RARITY_PENALTY, rarity

# Each headword, and ways to type it. The space lacks the last four, and an engine cannot hold the last two.
SPELLINGS = {
    "otter": ["otter", "otters", "Otters"],
    "colour": ["colour", "COLOUR", "colours"],
    "color": ["color", "Color"],
    "data-set": ["data-set", "data sets", "Data-Sets"],
    "dataset": ["dataset", "datasets"],
    "heron": ["heron", " Heron "],
    "sea-cow": ["sea-cow", "sea cow", "sea cows", "Sea-Cows"],  # Also a headword with a space.
    "seacow": ["seacow"],
    "telly": ["telly", "Telly"],
    "lookup table": ["lookup table", "lookup-table", "Lookup  Table"],
    "c++": ["c++", "C++"],
    "the wireless": ["the wireless"],
}
WORDS = list(SPELLINGS)
LACKING, UNWRITABLE = WORDS[-4:], WORDS[-2:]
PAIRS = list(permutations(WORDS, 2))
K = 100  # More than the space has words.
TWINS = {"sea cow": "sea-cow", "lookup-table": "lookup table"}  # The model has one name for both.
READ = {word: SPELLINGS[word][-1] for word in WORDS} | {"sea cow": "Sea Cows"}  # What is looked up, as typed.


def name_of(word):
    return TWINS.get(word, word)


@dataclass
class Model:
    """What the docs say that verdicts do, written with no help from the product."""

    pairs: dict = field(default_factory=dict)  # Maps two headwords to a verdict and a relation.
    barred: set = field(default_factory=set)

    def accepted(self, word):
        pairs = [pair for pair, (verdict, _) in self.pairs.items() if verdict == "accept"]
        return {other for own, other in pairs if own == word and not self.barred & {word, other}}

    def relation(self, word, other, judged):
        named = self.pairs.get((word, other), (None, None))
        if other in self.accepted(word):
            return named[1] or (judged if judged in ("variant", "abbreviation") else "synonym")
        return named[1] if named[0] == "reject" else judged

    def is_rejected(self, word, other):
        return self.pairs.get((word, other), [None])[0] == "reject"

    def entry(self, word, before):
        """Return the accepted neighbours, and then the others in order, each with relation and confidence."""
        accepted, others = self.accepted(word), []
        listed = [one[:2] for one in before if one[0] in accepted]
        listed += [(one, None) for one in accepted - dict(listed).keys()]
        for other, relation, confidence in before:
            relation, is_rejected = self.relation(word, other, relation), self.is_rejected(word, other)
            if other not in accepted | self.barred and (relation or not is_rejected):
                others.append((other, relation, 1 if is_rejected else confidence))
        return sorted((one, self.relation(word, one, judged), 1) for one, judged in listed), others

    def followed(self, word, before):
        kept = {one for one in before if not self.is_rejected(word, one) and not self.barred & {word, one}}
        return kept | self.accepted(word)


def decide(store, space, rng, write):
    """Store random verdicts, from Python and from files, and return the model of them."""
    model = Model()
    for _ in range(40):
        likely = rng.choice(
            [("colour", "color"), ("dataset", "data-set"), ("heron", "otter"), ("seacow", "sea-cow")]
        )
        pair = rng.choice([likely, likely[::-1], *rng.sample(PAIRS, 4)])
        word, other = (rng.choice(SPELLINGS[one]) for one in pair)
        verdict = rng.choice(["accept", "accept", "reject", None])
        if rng.random() < 0.1:
            verdict = None if len(model.barred) > 1 else "reject"
            word = rng.choice(SPELLINGS[own := rng.choice(sorted(model.barred)) if not verdict else pair[0]])
            query.record_verdicts(store, [{"word": word, "verdict": verdict}], space=space)
            (model.barred.add if verdict else model.barred.discard)(own)
            continue
        if verdict == "accept" and model.barred & set(pair):
            continue  # The store refuses it.
        relation, ways = None, [pair]
        if rng.random() < 0.5:
            relation = rng.choice([None, *Relation])
            row = {"word": word, "neighbour": other, "verdict": verdict, "relation": relation}
            query.record_verdicts(store, [row], space=space)
        else:
            ways += [pair[::-1]] * (rng.random() < 0.5)
            file = write("some.txt", f"{word} => {other}" if len(ways) == 1 else f"{word}, {other}")
            query.load_verdicts(store, space=space, **{verdict or "withdraw": file})
        for way in ways:
            if not verdict:
                model.pairs.pop(way, None)
            elif relation or model.pairs.get(way, [None])[0] != verdict:
                model.pairs[way] = verdict, relation
    return model


def described(rows):
    return [
        (name_of(row["neighbour"]), row["relation"] or None, round(float(row["confidence"] or 0), 3))
        for row in rows
    ]


def entries(store, space, folder):
    """Return the entries of WORDS, as each way of reading them gives them."""
    query.export(store, folder / "all.csv", space=space, k=K)
    query.export(store, folder / "all.jsonl", space=space, k=K)
    table = list(csv.DictReader((folder / "all.csv").read_text().splitlines()))
    lines = {
        line["word"]: line["neighbours"]
        for line in map(json.loads, (folder / "all.jsonl").read_text().splitlines())
    }
    in_view = (
        "SELECT to_jsonb(own) FROM wordstill.thesaurus AS own WHERE space = %s AND word = %s ORDER BY rank"
    )

    def look_up(word):
        try:
            return query.thesaurus(store, READ[word], K, space=space)
        except db.NotFound:
            return []

    def exported(word):  # A word that the space lacks is exported as a verdict spells it.
        return next((one for one in lines if name_of(one) == word), word) if word in LACKING else word

    ways = {
        "look-up": look_up,
        "view": lambda word: column(store, in_view, space, word),
        "csv": lambda word: [row for row in table if row["word"] == exported(word)],
        "jsonl": lambda word: lines.get(exported(word), []),
    }
    return {(name, word): described(read(word)) for name, read in ways.items() for word in READ}


def expansions(store, word):
    rows = query.expansions(store, READ[word], space="judged")
    found = {name_of(row["expansion"]): row for row in rows if name_of(row["term"]) == name_of(word)}
    return {other: row for other, row in found.items() if other != name_of(word)}


def found_by_expand(store, word):
    found = "SELECT other FROM unnest(%s::text[]) AS other WHERE to_tsvector('english', other) @@ "
    found += "(SELECT wordstill.expand(%s, 'english', 'judged'))"
    return set(column(store, found, WORDS, SPELLINGS[word][-1])) - {word}


def rules(store, form, folder, **options):
    """Return the pairs of WORDS that a file holds, and the pairs that its export names as left out."""
    done = query.export(store, file := folder / "rules", form=form, **options)
    if form == "meilisearch":
        pairs = {(word, other) for word, others in json.loads(file.read_text()).items() for other in others}
    else:
        lines = file.read_text().splitlines()
        if form == "elasticsearch":
            lines = [rule["synonyms"] for rule in json.loads(file.read_text())["synonyms_set"]]
        sides = [line.split(" => ") for line in lines]
        pairs = {(word, other) for word, others in sides for other in others.split(", ")}

    def tokens(term):
        return [token.partition("|")[0] for token in term.replace("-", " ").split()]

    written = {(" ".join(tokens(word)), " ".join(tokens(other))) for word, other in pairs}
    return {pair for pair in PAIRS if tuple(one.replace("-", " ") for one in pair) in written}, done.left_out


def check_rules(found, expected):
    written, left_out = found
    assert written <= expected and expected - written <= {tuple(map(name_of, pair)) for pair in left_out}
    assert all(set(pair) & set(UNWRITABLE) for pair in expected - written)


@template
def spaces(store):
    """Build the space `judged`, and `plain`, whose entries are by cosine."""
    forms = "otters colour colours color data-set data-sets dataset datasets".split()
    forms += [
        "sea-cow",
        "sea-cows",
        "sea cow",
        "sea cows",
        "seacow",
        "tcp/ip",
        "tcpip",
        "time-zone",
        "timezone",
    ]
    seen = [f"We saw the {form} by the {noun} on that day." for form in forms for noun in NOUNS[:6]]
    load(store, {"Main": invented_sentences(30) + seen})
    for name in ("plain", "judged"):
        distil.baseline(store, "counts", name=name, min_count=2, include=["sea cow", "tcp/ip"])
    distil.judge(store, "judged", pairs=0)


@pytest.mark.parametrize(("space", "seeds"), [("judged", [0, 1, 2]), ("plain", [3])])
def test_entries_searches_and_exports_agree_with_a_model(spaces, store, write, tmp_path, space, seeds):
    forms = ["synonyms", "elasticsearch", "meilisearch", *["solr-weighted"] * (space == "judged")]
    entries_before = entries(store, space, tmp_path)
    rules_before = {form: rules(store, form, tmp_path, space=space)[0] for form in forms}
    expansions_before = {word: expansions(store, word) for word in READ}
    found_before = {word: found_by_expand(store, word) for word in WORDS}
    assert {"sea cow", "sea-cow"} <= {
        row["neighbour"] for row in query.thesaurus(store, "seacow", K, space=space)
    }
    assert "color" in found_before["colour"] and all(rules_before.values())
    for seed in seeds:
        with store.connection.transaction(force_rollback=True):
            model = decide(store, space, random.Random(seed), write)
            for (way, word), entry in entries(store, space, tmp_path).items():
                if way == "view" and word in LACKING:  # The view has entries only for the space's words.
                    assert entry == []
                    continue
                first, others = model.entry(name_of(word), entries_before["view", word])
                assert (sorted(entry[: len(first)]), entry[len(first) :]) == (first, others), (
                    seed,
                    way,
                    word,
                )
            for form, before in rules_before.items():
                expected = {
                    (word, other)
                    for word in WORDS
                    for other in model.followed(word, [pair[1] for pair in before if pair[0] == word])
                }
                check_rules(rules(store, form, tmp_path, space=space), expected)
            for read in [*READ] * (space == "judged"):
                word, before, found = name_of(read), expansions_before[read], expansions(store, read)
                assert found.keys() == model.followed(word, before), (seed, word)
                for other, row in found.items():
                    old = before.get(other, {})
                    assert row["weight"] == (1 if other in model.accepted(word) else old["weight"])
                    assert row["relation"] == model.relation(word, other, old.get("relation"))
                # `expand` leaves out a name whose mark or first word the configuration would drop.
                assert found_by_expand(store, word) == model.followed(word, found_before[word]) - {
                    *UNWRITABLE
                }


def test_files_overrule_the_store_for_one_export_by_a_reader(spaces, store, reader, write, tmp_path):
    before, _ = rules(reader, "synonyms", tmp_path, space="judged")
    stored, rng = decide(store, "judged", random.Random(4), write), random.Random(5)
    listed = query.verdicts(store, space="judged")
    for _ in range(4):
        barred, chosen = rng.choice(WORDS), rng.sample(PAIRS, 30)
        accepted, rejected = [pair for pair in chosen[:15] if barred not in pair], chosen[15:]
        files = {
            kind: write(
                f"{kind}.txt",
                "".join(" => ".join(rng.choice(SPELLINGS[one]) for one in terms) + "\n" for terms in own),
            )
            for kind, own in [("accept", accepted), ("reject", [*rejected, [barred]])]
        }
        expected = {
            (word, other)
            for word in WORDS
            for other in stored.followed(word, [pair[1] for pair in before if pair[0] == word])
            if barred not in (word, other) and (word, other) not in rejected
        }
        check_rules(rules(reader, "synonyms", tmp_path, space="judged", **files), expected | set(accepted))
    assert query.verdicts(store, space="judged") == listed


def test_a_verdict_on_a_plural_gives_the_headword_a_rule_too(spaces, store, write):
    query.load_verdicts(store, space="judged", accept=write("yes.txt", "Otters, river dogs\notter => otters"))
    found = query.synonyms(store, space="judged")
    assert (found["otter"], found["otters"]) == (["otters", "river dogs"], ["river dogs"])
    assert found["river dogs"] == ["otter"]


def test_a_word_that_only_a_verdict_names_has_an_entry(spaces, store, cli, write):
    query.load_verdicts(store, space="judged", accept=write("yes.txt", "egret => herons\negret => heron"))
    assert "heron" in cli("query", "thesaurus", "Egret", "--space", "judged", "--why").stdout
    found = query.thesaurus(store, "egret", space="judged", relation="synonym", min_frequency=1, why=True)
    assert [(row["neighbour"], row["reason"]) for row in found] == [("heron", "a verdict says so")]
    with pytest.raises(db.NotFound):
        query.neighbours(store, "egret", space="judged")


@pytest.mark.parametrize(
    "options", [{"space": "judged", "min_confidence": 0}, {"space": "plain", "min_score": 0}]
)
def test_each_line_of_a_synonyms_file_rejects_its_own_rule(spaces, store, write, tmp_path, caplog, options):
    def lines(**files):
        query.export(store, file := tmp_path / "rules", form="synonyms", **options, **files)
        return {line.partition(" => ")[0]: line for line in file.read_text().splitlines()}

    accepted = write("yes.txt", "tcp/ip, heron\nsea-cow, otter\ndata-sets => kettle\n")
    query.load_verdicts(store, space=options["space"], accept=accepted)
    before = lines()
    assert {"tcp ip", "sea cow", "data sets"} <= before.keys()
    for term, line in before.items():
        assert term not in lines(reject=write("no.txt", line))
    query.load_verdicts(store, space=options["space"], reject=write("no.txt", "\n".join(before.values())))
    assert not lines() and "Rejected, but not in" not in caplog.text


def test_a_verdict_reaches_the_twin_of_a_spelling_that_is_another_words_form(spaces, store, write):
    store.connection.execute(
        "INSERT INTO wordstill.space_alias (space_id, alias, word) "
        "VALUES (wordstill.find_space('judged'), 'sea-cow', 'seacow');"
        "UPDATE wordstill.space_word SET word = 'gone' WHERE word = 'sea-cow'"
    )
    for verdict, expected in [("accept", True), ("reject", False)]:
        query.load_verdicts(store, space="judged", **{verdict: write("some.txt", "sea-cow, dugong")})
        found = query.synonyms(store, space="judged", form="meilisearch")
        assert ["dugong" in found.get(word, []) for word in ("seacow", "sea cow")] == [expected] * 2


def test_a_rejected_rule_gives_way_to_no_other_of_the_same_stems(spaces, store, write, monkeypatch):
    pairs = {pair: pair for pair in [("otter", "heron"), ("otter", "herons"), ("otter", "kettle")]}
    monkeypatch.setattr("wordstill.query.exports.synonyms.proposed_pairs", lambda *_, **__: pairs)
    assert query.synonyms(store, space="judged")["otter"] == ["heron", "kettle"]
    assert query.synonyms(store, space="judged", reject=write("no.txt", "otter => heron"))["otter"] == [
        "kettle"
    ]


@pytest.mark.parametrize("printed", ["sea cow", "sea cows"])
def test_a_printed_term_is_rejected_though_its_spelling_leads_to_another_headword(store, write, printed):
    db.add_space(store, "toy", {"dugong": [1, 0], "sea-cow": [9, 1], "sea cows": [1, 1], "cod": [0, 1]})
    store.connection.execute(
        "INSERT INTO wordstill.space_alias (space_id, alias, word) SELECT id, alias, word "
        "FROM wordstill.space, (VALUES ('sea-cows', 'sea-cow'), ('sea cow', 'sea cows')) AS own (alias, word)"
    )
    query.load_verdicts(store, reject=write("no.txt", f"dugong => {printed}"))
    assert [row["neighbour"] for row in query.thesaurus(store, "dugong")] == ["cod"]


def test_a_form_with_a_hyphen_restores_no_rejected_rule(spaces, store, write, monkeypatch):
    pairs = {pair: pair for pair in permutations(["sea cow", "seacow"])}
    monkeypatch.setattr("wordstill.query.exports.synonyms.proposed_pairs", lambda *_, **__: pairs)
    monkeypatch.setattr(
        "wordstill.query.exports.synonyms.inflections_of", lambda *_, **__: {"seacow": ["sea-cow"]}
    )
    found = query.synonyms(store, space="judged", reject=write("no.txt", "sea cow => seacow"))
    assert found == {"seacow": ["sea cow"]}


def test_a_phrase_finds_its_headword_in_a_plural_that_the_corpus_lacks(store, write):
    db.add_space(store, "toy", {"pid": [1, 0], "process-id": [9, 1], "cod": [0, 1]})
    query.load_verdicts(store, reject=write("no.txt", "pid => process IDs"))
    assert [row["neighbour"] for row in query.thesaurus(store, "pid")] == ["cod"]


def test_the_rarity_penalty_is_the_same_in_sql_and_numpy(store):
    uses = [None, 0, 1, 199, 200, 201, *random.Random(0).sample(range(400), 20), 10**10]
    first, second = np.array(list(product(range(len(uses)), repeat=2))).T
    counted = SimpleNamespace(frequencies=np.array(uses, np.float32))
    penalties = RARITY_PENALTY * rarity(counted, SimpleNamespace(first=first, second=second))
    in_sql = (
        "SELECT wordstill.rarity_penalty(word.uses, other.uses) "
        "FROM unnest(%s::bigint[]) WITH ORDINALITY AS word (uses, place), "
        "unnest(%s::bigint[]) WITH ORDINALITY AS other (uses, place) ORDER BY word.place, other.place"
    )
    assert column(store, in_sql, uses, uses) == pytest.approx(penalties, abs=1e-6) and penalties.max() > 0.2
