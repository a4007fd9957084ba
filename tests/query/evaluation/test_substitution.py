import pytest
import torch
import transformers

from support import NOUNS, ROOT, invented_sentences, load
from wordstill import db, distil, query
from wordstill.db.spaces import find_space
from wordstill.distil.encoder.batches import Encoder
from wordstill.query.evaluation.datasets import find_datasets
from wordstill.query.evaluation.substitution import Question, options_for, query_vectors, read_questions

PUBLISHED = ROOT.parent / "shared/data/benchmarks"


def test_both_layouts_read_alike(write):
    table = write(
        "q.tsv", 'My set\r\ncab.NOUN\t1\t[2]\t" the cabs left\tsea_otter auto car\tauto::1 car::3.0\r\n\r\n'
    )
    write("three/q.preprocessed", 'cab.n.v\t1\t2\t" the cabs left\ncab.n\t2\t0\tcabs with no gold\n')
    write("three/q.gold", "cab.n.v 1 :: auto 1;car 3;\n")
    folder = write("three/q.gold.candidates", "cab.n::sea otter;auto;car\n").parent
    expected = [("cab", ('" the cabs left', 6, 10), ["car", "auto"], ["sea otter"])]
    assert read_questions(table) == read_questions(folder) == expected
    with pytest.raises(db.WordstillError, match=r"Line 1 .* no token 9"):
        read_questions(write("bad.tsv", "cab.n\t1\t9\tthe cab\tcar\tcar::1\n"))


def test_a_question_has_one_right_answer_and_at_most_19_wrong(write):
    (read,) = read_questions(write("q.tsv", "a.n\t1\t0\ta\tb\tb::2 c::1\n"))
    wrong = [f"w{number}" for number in range(30)]
    rows = {word: row for row, word in enumerate(["b", "c", *wrong])} | {"cs": 1}
    question = Question("a", read.target, read.gold, ["cs", *wrong])
    options = options_for(question, rows, 0)
    assert (options[0], len(set(options)), min(options[1:]) > 1) == (0, 20, True)
    assert options == options_for(question, rows, 0) != options_for(question, rows, 1)


def test_a_space_with_no_model_uses_the_static_vector(store, dial, write):
    lines = ["car.n\t1\t0\tcar\tship cab\tauto::1", "car.n\t2\t0\tcar\tauto cab\tship::2 boat::1"]
    data = write(
        "q.tsv", "\n".join([*lines, "van.n\t3\t0\tvan\tcab\tcar::1", "car.n\t4\t0\tcar\tcab\tvan::1"])
    )
    mrr, first = query.evaluate(store, "substitution", data=data)
    assert [mrr["value"], first["value"], mrr["coverage"]] == pytest.approx([100 * (1 + 1 / 3) / 2, 50, 0.5])
    assert "static vector" in mrr["note"]
    assert (
        query.evaluate(store, "substitution", data=write("r.tsv", "\n".join(lines)), limit=1)[0]["items"] == 1
    )


def test_queries_are_encoded_once_as_transformers_encodes_them(store, tiny_model, write, monkeypatch):
    load(store, invented_sentences(40))
    folder = tiny_model()
    distil.run(store, distil.Recipe(model=folder, words=NOUNS, n=2, encoding="mask,sentence"), name="s")
    distil.combine(store, ["s-mask", "s-sentence"], "concat", name="both", thesaurus=False)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder)
    lines, expected = [], {"s-mask": [], "s-sentence": [], "both": []}
    for number, sentence in enumerate(invented_sentences(12, seed=1)):
        tokens = sentence.split()
        options = [noun for noun in NOUNS[number:] + NOUNS[:number] if noun != tokens[2]]
        lines.append(f"{tokens[2]}.n\t{number}\t2\t{sentence}\t{' '.join(options)}\t{options[0]}::1")
        masked = tokenizer(" ".join([*tokens[:2], tokenizer.mask_token, *tokens[3:]]), return_tensors="pt")
        queries = {
            "s-mask": model(**masked)[0][masked.input_ids == tokenizer.mask_token_id],
            "s-sentence": model(**tokenizer(sentence, return_tensors="pt"))[0].mean(1),
        }
        queries["both"] = torch.cat([torch.nn.functional.normalize(one) for one in queries.values()], 1)
        for space, vector in queries.items():
            stored = torch.stack([torch.tensor(query.vector(store, word, space=space)) for word in options])
            cosines = torch.cosine_similarity(vector, stored)
            expected[space].append(100 / int((cosines >= cosines[0]).sum()))
    passes, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda *given: passes.append(len(given[1])) or encode(*given))
    monkeypatch.setattr("wordstill.distil.encoder.loading.choose_precision", lambda *_: torch.float32)
    rows = query.evaluate(store, "substitution", list(expected), data=write("q.tsv", "\n".join(lines)))
    assert [row["value"] for row in rows[::2]] == pytest.approx([sum(own) / 12 for own in expected.values()])
    assert passes == [12, 12] and not any(row["note"] for row in rows)


def test_a_spaces_queries_have_its_own_window_beside_another(store, tiny_model, write):
    load(store, invented_sentences(40))
    distil.run(
        store, distil.Recipe(model=tiny_model(), words=NOUNS, n=2, encoding="layer:2:1,layer:2"), name="s"
    )
    lines = [f"{line.split()[2]}.n\t1\t2\t{line}\tanvil ferry\tferry::1" for line in invented_sentences(6)]
    questions = read_questions(write("q.tsv", "\n".join(lines)))
    spaces = [find_space(store.connection, name) for name in ("s-layer2-1", "s-layer2")]
    windowed, whole = query_vectors(store, spaces, questions)[0]
    assert whole == pytest.approx(query_vectors(store, spaces[1:], questions)[0][0], abs=1e-5)
    assert whole != pytest.approx(windowed, abs=1e-2)


@pytest.mark.skipif(not PUBLISHED.exists(), reason="needs the published benchmarks")
def test_the_two_layouts_of_semeval_agree():
    found = find_datasets("substitution", PUBLISHED, ["lst", "semeval07"])
    table, folder = (read_questions(dataset.path) for dataset in found)
    assert len(table) == len(folder) == 2003
    assert [one.lemma for one in table] == [one.lemma for one in folder]
    assert all(one.wrong for one in folder if one.lemma == "bar")
