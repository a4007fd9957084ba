"""Real architectures, shrunk and with random weights, and tokenizers trained on a few lines."""

import string

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

from support import invented_sentences

SPECIALS = ["<s>", "<pad>", "</s>", "<unk>", "[MASK]"]
TEXT = [
    *invented_sentences(200),
    *["Heron nests hide a heron.", "A well-worn kettle, dented.", string.printable] * 30,
]


def tokenizer(kind):
    sizes = {"vocab_size": 400, "special_tokens": SPECIALS, "show_progress": False}
    if kind == "wordpiece":
        made, trainer = Tokenizer(models.WordPiece(unk_token="<unk>")), trainers.WordPieceTrainer(**sizes)
        made.normalizer, made.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    elif kind == "bpe":
        made = Tokenizer(models.BPE())
        trainer = trainers.BpeTrainer(initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), **sizes)
        made.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    elif kind == "unigram":
        made, trainer = Tokenizer(models.Unigram()), trainers.UnigramTrainer(unk_token="<unk>", **sizes)
        made.pre_tokenizer = pre_tokenizers.Metaspace()
    else:  # No splitting at all, so that pieces run across words.
        made, trainer = Tokenizer(models.BPE(unk_token="<unk>")), trainers.BpeTrainer(**sizes)
    made.train_from_iterator(TEXT, trainer)
    made.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    names = ["cls_token", "pad_token", "sep_token", "unk_token", "mask_token"]
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=made, **dict(zip(names, SPECIALS, strict=True))
    )


# The layout of DeBERTa-v3, with the labels in another order than ours.
ENTAILMENT = {
    "num_hidden_layers": 2,
    "relative_attention": True,
    "share_att_key": True,
    "pos_att_type": ["p2c", "c2p"],
    "position_buckets": 16,
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
    "pooler_hidden_size": 48,
    "id2label": {0: "contradiction", 1: "entailment", 2: "neutral"},
}


def save(folder, architecture="bert", pieces="wordpiece", added_tokens=(), entailment=False, **changes):
    changes = ENTAILMENT | changes if entailment else changes
    made = tokenizer(pieces)
    made.add_tokens(list(added_tokens))
    shape = {"hidden_size": 48, "intermediate_size": 96, "num_hidden_layers": 3, "num_attention_heads": 4}
    shape |= {
        "vocab_size": len(made),
        "pad_token_id": 1,
        "max_position_embeddings": 66,
        "initializer_range": 0.1,
    }
    torch.manual_seed(0)
    kind = (
        transformers.AutoModelForSequenceClassification if "id2label" in changes else transformers.AutoModel
    )
    model = kind.from_config(transformers.AutoConfig.for_model(architecture, **shape | changes))
    with torch.no_grad():
        for parameter in model.parameters():  # Biases start at zero, which would hide a forgotten one.
            parameter += 0.05 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    made.save_pretrained(folder)
    return str(folder)
