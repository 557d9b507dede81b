"""A DistilBERT of one narrow layer with random weights, so that tests download nothing."""

import torch


def build_transformer(folder, words, synonyms=None):
    """Each of the `synonyms` is a further word, with the vector of the one that it maps to."""
    from transformers import DistilBertConfig, DistilBertModel, DistilBertTokenizer

    pieces = dict.fromkeys(
        ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *(synonyms or ())]
    )
    DistilBertTokenizer({piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = DistilBertConfig(vocab_size=len(pieces), dim=32, hidden_dim=32, n_layers=1, n_heads=2)
    model, numbers = DistilBertModel(config), list(pieces).index
    table = model.get_input_embeddings().weight.detach()
    for synonym, word in (synonyms or {}).items():
        table[numbers(synonym)] = table[numbers(word)]
    model.save_pretrained(folder)
    return str(folder)
