"""Pretrained vectors of texts and words. Transformers loads only when a model is asked for."""

import gzip
import hashlib
import json
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from filelock import FileLock
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file
from torch.nn import functional as F

from lmtc_assist.errors import InputError, UnavailableError
from lmtc_assist.models.base import Progress
from lmtc_assist.models.runtime import Run, write_tensors

_BATCH_TOKENS = 512
_NAMES = "Reading names"
_LONGEST = 128


def load_transformer(
    model_name: str | Path, download: bool = True, **options: Any
) -> tuple[Any, Any]:
    """The tokenizer and model of a folder or a hub name.

    The hub is asked only as a last resort, and never about a `Path`.
    """
    from transformers import AutoModel, AutoTokenizer
    from transformers.utils import logging

    logging.disable_progress_bar()
    for local in (True, False) if download and not isinstance(model_name, Path) else (True,):
        try:
            model = AutoModel.from_pretrained(
                model_name, local_files_only=local, use_safetensors=True, **options
            )
            return AutoTokenizer.from_pretrained(model_name, local_files_only=local), model.float()
        except MemoryError:
            raise
        except Exception as error:  # The hub, its HTTP client and the loaders share no base class.
            cause = error
    raise UnavailableError(
        f"The pretrained model {model_name} is not on this machine and could not be downloaded."
    ) from cause


class SentenceEncoder:
    """Safe to share between threads. Raises UnavailableError if the model cannot be had."""

    def __init__(
        self,
        name: str | Path,
        most_tokens: int,
        device: str | torch.device = "cpu",
        fast: bool = False,
        download: bool = True,
    ) -> None:
        """If `fast`, a vector's third digit may depend on the texts that are embedded with it."""
        self._tokenizer, self._model = load_transformer(name, download)
        self._model.to(device).eval()
        if fast and _has_bfloat16(torch.device(device)):
            self._model.bfloat16()
        self._options = {"truncation": True, "max_length": most_tokens}
        self._lock = threading.Lock()  # A fast tokenizer refuses two callers at once.

    def embed(
        self, texts: Sequence[str], report: Callable[[int], None] = lambda _done: None
    ) -> NDArray[np.float32]:
        """Mean-pooled vectors of length 1, shape (texts, width)."""
        vectors = torch.zeros(len(texts), self._model.config.hidden_size)
        with self._lock:
            ids = self._tokenizer(list(texts), **self._options)["input_ids"] if texts else []
        done = 0
        for rows in _batches(list(map(len, ids))):
            report(done)
            done += len(rows)
            with self._lock, torch.no_grad():
                some = [texts[n] for n in rows]
                batch = self._tokenizer(some, return_tensors="pt", padding=True, **self._options)
                states = self._model(**batch.to(self._model.device)).last_hidden_state.float()
                vectors[rows] = (states * batch["attention_mask"][..., None]).sum(1).cpu()
        return F.normalize(vectors, dim=1).numpy()


def _has_bfloat16(device: torch.device) -> bool:
    """A processor without its instructions emulates it, many times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """The places of texts with about as many tokens, so that little is padding."""
    batch: list[int] = []
    for n in sorted(range(len(lengths)), key=lengths.__getitem__):
        padded = (len(batch) + 1) * lengths[n]
        if batch and (padded > _BATCH_TOKENS or lengths[n] > 2 * lengths[batch[0]] + 4):
            yield batch
            batch = []
        batch.append(n)
    if batch:
        yield batch


def embed_texts(texts: Sequence[str], model_name: str, run: Run) -> NDArray[np.float32]:
    """`SentenceEncoder.embed` for short texts such as names, cached under `run.cache`."""
    encoder = partial(SentenceEncoder, model_name, _LONGEST, run.device, fast=True)
    return cached_vectors(texts, model_name, run.cache, encoder, run.report)


def cached_vectors(
    texts: Sequence[str],
    model_name: str,
    cache: Path | None,
    encoder: Callable[[], SentenceEncoder],
    report: Callable[[Progress], None],
) -> NDArray[np.float32]:
    """Of several processes that want the same, one embeds them while the others wait."""
    key = hashlib.sha256(json.dumps([model_name, *texts]).encode()).hexdigest()[:32]
    path = cache / "vectors" / f"{key}.safetensors" if cache else None
    with ExitStack() as stack:
        if path:
            with suppress(OSError, SafetensorError):
                stack.enter_context(FileLock(path.with_suffix(".lock")))
                return load_file(path)["vectors"]
        vectors = encoder().embed(texts, lambda done: report(Progress(_NAMES, done, len(texts))))
        if path:
            with suppress(OSError):  # A cache that cannot be written only costs time.
                write_tensors(path, {"vectors": torch.from_numpy(vectors)})
    return vectors


def word_vectors(
    words: Sequence[str], dimension: int, file: str | None, transformer: str | None, run: Run
) -> NDArray[np.float32]:
    """A vector for each word, shape (words, dimension), of length about 1.

    They come from a GloVe or word2vec text `file`, else from the input embeddings of
    `transformer`, else start random, as do words that the file lacks. Wider vectors are cut to
    their principal components, and narrower ones padded with zeros.
    """
    found: dict[str, NDArray[np.float32]] = {}
    if file:
        found = _read_vectors(Path(file).expanduser(), set(words))
    elif transformer and words:
        try:
            found = _input_embeddings(words, transformer)
        except UnavailableError as error:
            run.note(f"{error} Word vectors start random.")
    if found:
        found = dict(zip(found, _resize(np.stack(list(found.values())), dimension), strict=True))
    vectors = np.empty((len(words), dimension), np.float32)
    for row, word in enumerate(words):
        if word in found:
            vectors[row] = found[word]
        else:
            random = run.random("word", zlib.crc32(word.encode()))
            vectors[row] = random.normal(0, dimension**-0.5, dimension)
    return vectors


def _read_vectors(path: Path, wanted: set[str]) -> dict[str, NDArray[np.float32]]:
    found: dict[str, NDArray[np.float32]] = {}
    width = 0
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as lines:
            for number, line in enumerate(lines, 1):
                word, _, rest = line.rstrip().partition(" ")
                if not word or (number == 1 and word.isdecimal() and rest.isdecimal()):
                    continue  # The word2vec header: how many words, and how wide.
                width = width or len(rest.split())
                if word not in wanted and (word.lower() not in wanted or word.lower() in found):
                    continue
                if len(values := rest.split()) > width:
                    continue  # Some GloVe files hold phrases with spaces.
                if (vector := _parse(values, width)) is None:
                    raise InputError(str(path), f"expected a word and {width} numbers", number)
                found[word if word in wanted else word.lower()] = vector
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "the file is damaged"
        raise InputError(str(path), f"cannot read the word vectors: {cause}") from error
    if wanted and not found:
        raise InputError(
            str(path), "no word of the project is in it; is it GloVe or word2vec text?"
        )
    return found


def _parse(values: list[str], width: int) -> NDArray[np.float32] | None:
    try:
        vector = np.array(values, np.float32)
    except ValueError:
        return None
    return vector if 0 < len(vector) == width and np.isfinite(vector).all() else None


def _input_embeddings(words: Sequence[str], model_name: str) -> dict[str, NDArray[np.float32]]:
    """Each word as the mean of its pieces."""
    tokenizer, model = load_transformer(model_name)
    table = model.get_input_embeddings().weight.detach().numpy()
    table = table - table.mean(0)
    pieces = tokenizer(list(words), add_special_tokens=False)["input_ids"]
    return {
        word: table[ids].mean(0)
        for word, ids in zip(words, pieces, strict=True)
        if ids and tokenizer.unk_token_id not in ids
    }


def _resize(vectors: NDArray[np.float32], dimension: int) -> NDArray[np.float32]:
    """Vectors of that width and a mean length of 1: principal components, or padded."""
    if vectors.shape[1] > dimension:
        _, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
        axes = axes[:, ::-1][:, :dimension]
        # An axis has no sign of its own, and processes on two machines must agree.
        vectors = vectors @ (axes * np.where(axes.sum(0) < 0, -1, 1)).astype(np.float32)
    vectors = np.pad(vectors, [(0, 0), (0, dimension - vectors.shape[1])])
    return vectors / max(np.linalg.norm(vectors, axis=1).mean(), 1e-9)
