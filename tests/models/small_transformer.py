"""A DistilBERT of one narrow layer with random weights, so that tests download nothing."""

import torch


def build_transformer(folder, words):
    from transformers import DistilBertConfig, DistilBertModel, DistilBertTokenizer

    pieces = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])
    DistilBertTokenizer({piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = DistilBertConfig(vocab_size=len(pieces), dim=32, hidden_dim=32, n_layers=1, n_heads=2)
    DistilBertModel(config).save_pretrained(folder)
    return str(folder)
