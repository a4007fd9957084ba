"""Name the default models, and pin each to one commit on Hugging Face."""

ENGLISH_MODEL = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL_MODEL = "ibm-granite/granite-embedding-107m-multilingual"
BROADER_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BROADEST_MODEL = "FacebookAI/xlm-roberta-base"
ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-small"
MULTILINGUAL_ENTAILMENT_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
ENGLISH_SEARCH_MODEL = "ibm-granite/granite-embedding-30m-english"
MULTILINGUAL_SEARCH_MODEL = MULTILINGUAL_MODEL

PINNED_REVISIONS = {
    ENGLISH_MODEL: "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    MULTILINGUAL_MODEL: "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    BROADER_MODEL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    BROADEST_MODEL: "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    ENTAILMENT_MODEL: "fa2804872c3b4bd748f38c0185cc85775361e735",
    MULTILINGUAL_ENTAILMENT_MODEL: "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    ENGLISH_SEARCH_MODEL: "9b5b096411652ec1189c68fcfb90d0a82c5b45af",
}
