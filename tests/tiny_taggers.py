"""A spaCy pipeline that tags by rule, laid out as an installed package."""

import json

import spacy

from support import FILLERS, NOUNS

NAME = "en_tiny_sm"


def install(folder):
    pipeline = spacy.blank("en")
    rules = pipeline.add_pipe("attribute_ruler")
    known = {"NOUN": NOUNS, "ADJ": FILLERS, "VERB": ["stood"], "ADP": ["of", "by"], "PROPN": ["tarka"]}
    for tag, words in known.items():
        rules.add([[{"LOWER": {"IN": words}}]], {"POS": tag})
    rules.add([[{"LOWER": {"IN": ["to", "we"]}}, {}]], {"POS": "VERB"}, index=1)

    package, record = folder / NAME, folder / f"{NAME}-1.0.dist-info"
    record.mkdir(parents=True)
    package.mkdir()
    pipeline.meta |= {"name": "tiny_sm", "version": "1.0"}
    pipeline.to_disk(package / f"{NAME}-1.0")
    (package / "meta.json").write_text(json.dumps(pipeline.meta))
    (package / "__init__.py").write_text(
        "from spacy.util import load_model_from_init_py\n"
        "def load(**settings): return load_model_from_init_py(__file__, **settings)\n"
    )
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {NAME}\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(f"[spacy_models]\n{NAME} = {NAME}\n")
    return folder
