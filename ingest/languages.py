"""What depends on a corpus's language."""

from wordstill.ingest import english
from wordstill.ingest.tokens import fold


def stop_words(language: str) -> set[str]:
    if language == "en":
        return set(english.function_words())
    import stopwordsiso

    return {fold(word) for word in stopwordsiso.stopwords({"nb": "no", "nn": "no"}.get(language, language))}
