"""Choose the words of a whole vocabulary on which more than one prompt is worth encoding."""

from wordstill.distil.encoder.files import ModelFiles
from wordstill.distil.vocabulary.word_choice import ChosenTerms, WordChoice
from wordstill.distil.vocabulary.words import default_size

FEWEST_IN_FOCUS = 1_000  # A later step learns from these words what the others would have had.
SHARE_OF_UNFAMILIAR = 1 / 3


def out_of_focus(chosen: ChosenTerms, choice: WordChoice, model: ModelFiles) -> set[str]:
    """Return the words to leave out.

    The others are the listed words, the most frequent terms, and the most frequent of the words that are
    unfamiliar to the model, which means that its tokenizer splits them.
    """
    size = max(default_size(chosen.corpus.words), FEWEST_IN_FOCUS)
    if len(chosen.terms) <= size:
        return set()
    from wordstill.distil.encoder.loading import count_pieces

    unfamiliar = int(size * SHARE_OF_UNFAMILIAR)
    others = sorted(chosen.terms, key=lambda term: (-term.frequency, term.text))[size - unfamiliar :]
    words = [term for term in others if " " not in term.text]
    pieces = count_pieces(model, [term.usual_spelling for term in words]) if words else []
    split = [term.text for term, count in zip(words, pieces, strict=True) if count > 1]
    listed = choice.listed
    return {term.text for term in others if listed.isdisjoint([term.text, *term.aliases])} - set(
        split[:unfamiliar]
    )
