"""The recipes that an update runs: inputs as their own upkeep has left them, and vocabularies grown."""

from wordstill.db.connection import Connection
from wordstill.db.corpora import all_corpora
from wordstill.db.spaces import Space, all_spaces
from wordstill.distil.mentions.vocabulary import default_size, resolve_vocabulary
from wordstill.distil.mentions.word_choice import matching_of
from wordstill.distil.planning.printing import choices_of
from wordstill.distil.steps.settings import Settings
from wordstill.distil.upkeep.placing import recipe_for


class NextRecipes:
    """`by_name` has the space, and each input that still has the settings with which it was read."""

    def __init__(self, connection: Connection, space: Space) -> None:
        self._connection, self._result = connection, space.name
        self._current = {other.name: other.recipe for other in all_spaces(connection)}
        self._corpora = {corpus.name: corpus for corpus in all_corpora(connection)}
        built = "SELECT name, corpus_words FROM wordstill.space WHERE published_at IS NOT NULL"
        self._words_then = dict(connection.execute(built).fetchall())
        self.by_name: dict[str, Settings] = {}
        self.of_chosen_size: set[str] = set()
        self._next(space.name, space.recipe)

    def _next(self, name: str, recorded: Settings) -> Settings:
        is_followed = name in self._current and _lasting(self._current[name]) == _lasting(recorded)
        recipe = dict(self._current[name] if is_followed else recorded)
        if "from" in recipe:
            recipe["from"] = [
                parent | {"recipe": self._next(parent["space"], parent["recipe"])}
                for parent in recipe["from"]
            ]
        elif recipe.get("corpus") in self._corpora:
            self._follow_corpus(recipe, name if is_followed else self._result)
        if is_followed:
            self.by_name[name] = recipe
        return recipe

    def _follow_corpus(self, recipe: Settings, owner: str) -> None:
        corpus, then = self._corpora[recipe["corpus"]], self._words_then[owner]
        if then and recipe.get("top") == default_size(then):
            recipe["top"] = default_size(corpus.words)
        elif "top" in recipe:
            self.of_chosen_size |= {owner, self._result}
        if included := recipe.get("include"):
            # A name that was added must not outlive the erasure of its documents.
            mentioned = self._connection.execute(
                "SELECT word FROM wordstill.space_word JOIN wordstill.space ON id = space_id "
                "WHERE name = %s AND published_at IS NOT NULL AND frequency > 0 AND word = ANY (%s::text[])",
                [owner, included],
            )
            words = [word for (word,) in mentioned]
            gone = resolve_vocabulary(
                self._connection, corpus, words, matching_of(recipe_for(recipe, words))
            ).absent
            recipe["include"] = [word for word in included if word not in gone]


def _lasting(recipe: Settings) -> object:
    """What neither an update nor an addition changes."""
    parents = [(parent["space"], _lasting(parent["recipe"])) for parent in recipe.get("from", [])]
    own = {} if "source" in recipe else choices_of(recipe, [name for name, _ in parents])
    return {key: value for key, value in own.items() if key not in ("top", "include")}, parents
