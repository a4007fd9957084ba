"""Which recipes can place a word with no rebuild."""

from typing import Any

from wordstill.db.spaces import recipes_within

_OBSTACLES = {
    **dict.fromkeys(["paragram", "retrofit"], "moves the token vectors of all its words together"),
    **dict.fromkeys(["skipgram", "cbow", "fasttext"], "learns all its words together"),
    "restrict": "keeps only the words of a list",
}


def obstacle_to_adding(recipe: dict[str, Any]) -> str | None:
    """Why this stored recipe cannot, as a clause."""
    if "source" in recipe:
        return "its vectors came from outside"
    for step in recipes_within(recipe):
        if step.get("step") == "fuse":
            return "a fused thesaurus has no vectors to place a word among"
        if step.get("method") in _OBSTACLES:
            return f"{step['method']} {_OBSTACLES[step['method']]}"
        if "topic_model" in step:
            return "its topic vectors depend on one state of the corpus"
    return None
