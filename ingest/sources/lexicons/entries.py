"""Turn a dictionary entry into a document, and its senses into sentences."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from wordstill.ingest.corpus.documents import Document, Sentence
from wordstill.ingest.text.sentences import ends_sentence, normalise, split_sentences


def entry(word: str, part_of_speech: str, glosses: Iterable[str], number: int = 1) -> Document:
    """Return a dictionary entry as a document, with one gloss on each line.

    A noun gets a higher score, because a word's primary definition is its first as a noun.
    """
    label = " ".join(filter(None, [part_of_speech, str(number) if number > 1 else ""]))
    text = "\n".join(" ".join(gloss.split()) for gloss in glosses)
    return Document(f"{word} ({label})" if label else word, word, text, float(part_of_speech in ("noun", "")))


def defining_sentences(document: Document, language: str, skipped: Counter[str]) -> Iterator[Sentence]:
    """Yield a defining sentence for each gloss of an entry. This is the `Extractor` for dictionaries."""
    for gloss in document.text.split("\n"):
        if sentence := defining_sentence(document.title, gloss, language):
            yield Sentence(sentence, in_intro=True)
        else:
            skipped["empty definitions"] += 1


def defining_sentence(word: str, gloss: str, language: str) -> str | None:
    """Turn a gloss into a sentence such as `Skiff is a small boat.`, as in Wang (2023)."""
    word, gloss = normalise(word), next(split_sentences(normalise(gloss), language), "").rstrip(" :;,")
    if not re.search(r"\w", gloss):
        return None
    gloss += "" if ends_sentence(gloss) else "."
    opening = re.sub(r"^(?:an?|the) ", "", gloss.lower())
    if opening.startswith(word.lower()) and re.match(r"s? (?:is|are|means|refers) ", opening[len(word) :]):
        return gloss[0].upper() + gloss[1:]  # It is a sentence already.
    word = word[0].upper() + word[1:] if word.islower() and len(word[0].upper()) == 1 else word
    if language != "en":
        return f"{word}: {gloss}"
    is_acronym = any(map(str.isupper, gloss.partition(" ")[0][1:]))
    return f"{word} is {gloss if is_acronym else gloss[0].lower() + gloss[1:]}"
