"""Choose the pairs to judge: each word with its nearest neighbours, and with its possible broader terms."""

import numpy as np

from wordstill.db.vectors import Matrix
from wordstill.distil.relations.context import JudgingContext
from wordstill.distil.relations.is_a import is_a_links
from wordstill.distil.relations.pairs import Entries, Links, Pairs

JUDGED_NEIGHBOURS = 20  # Not counting the headword's own family.
WORDS_AT_ONCE = 10_000
# In a whole vocabulary, a neighbour loses this much of its cosine for each factor of e by which it is rarer
# than the headword. This is `wordstill.rarity_penalty` for whole arrays, and a test holds the two equal.
RARITY_PENALTY, COMMON_USES = 0.04, 200
VOTERS = 10  # The nearest neighbours, whose parents may be a word's too.
LEAST_LEAD = 0.4  # The strength from which a lead makes a candidate.


def near_pairs(context: JudgingContext) -> Pairs:
    """Pair each headword with its best neighbours, with any family among those, and with its variants."""
    entries, spellings, chosen = context.entries, context.spellings, []
    for start in range(0, len(entries.words), WORDS_AT_ONCE):
        neighbours = entries.neighbours[start : start + WORDS_AT_ONCE]
        pairs = Pairs(start + np.arange(neighbours.size) // neighbours.shape[1], neighbours.ravel())
        merit = entries.scores[start : start + WORDS_AT_ONCE].ravel()
        merit = merit - context.space.is_reordered * RARITY_PENALTY * rarity(entries, pairs)
        order = np.argsort(-merit.reshape(neighbours.shape), kind="stable")
        pairs = Pairs(pairs.first, np.take_along_axis(neighbours, order, axis=1).ravel())
        counts = ~spellings.are_family(pairs).reshape(neighbours.shape)
        is_early = (counts.cumsum(axis=1) - counts < JUDGED_NEIGHBOURS).ravel()
        chosen.append(pairs[(is_early | spellings.are_variants(pairs)) & (pairs.second >= 0)])
    return Pairs.joined(chosen)


def rarity(entries: Entries, pairs: Pairs) -> Matrix:
    """Return the log of how many times rarer each second word is than the first, or than a common word."""
    headword, neighbour = entries.frequencies[pairs.first], entries.frequencies[pairs.second]
    ratios: Matrix = np.log(np.fmax(headword.clip(max=COMMON_USES) / neighbour.clip(min=1), 1))
    return ratios


def broader_leads(context: JudgingContext) -> dict[str, Links]:
    """Return each kind of link from a word to terms that may be broader. Strengths are from 0 to 1."""
    heads, words = context.spellings.heads, len(context.entries.words)
    longest = (heads.links == 1).astype(np.float32)
    leads = {"head": heads.links.sign(), "longest head": longest, "ending": heads.endings}
    leads["head of its long form"] = (context.defined @ longest).sign()
    stated = Links((words, words), dtype=np.float32)
    if usage := context.usage:
        # The patterns of Hearst (1992). What is a kind of "index type" is also a kind of its head.
        stated = usage.counts["example"].T.tocsr() + usage.counts["class"]
        stated += stated @ leads["head"]
        stated.data /= stated.data + 1
        leads["stated parent"] = stated
    voters = context.entries.nearest(VOTERS).as_links(np.float32(1 / VOTERS), words)
    leads["neighbours' parent"] = (voters @ (heads.links + heads.endings + stated).sign()).sqrt()
    if context.tokeniser.language == "en":
        leads["is-a"] = is_a_links(context.forms)
        leads["is-a of its head"] = longest @ leads["is-a"]
    return leads


def far_pairs(context: JudgingContext, leads: dict[str, Links]) -> Pairs:
    """Return the pairs that the text defines or that have a strong lead, however far apart they are."""
    pairs = Pairs.joined(
        [Pairs.of(context.defined), *(Pairs.of(one >= LEAST_LEAD) for one in leads.values())]
    )
    return pairs[pairs.first != pairs.second]
