"""Algorithm 1: a meta-learning phase, then fine-tuning."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from torch.optim import Optimizer

from lmtc_assist.documents import Document
from lmtc_assist.errors import UnavailableError, UserError
from lmtc_assist.models.base import Progress
from lmtc_assist.models.meta_lmtc.blocks import Blocks, free_memory
from lmtc_assist.models.meta_lmtc.distillation import distil
from lmtc_assist.models.meta_lmtc.gradients import accumulate, narrowed
from lmtc_assist.models.meta_lmtc.meta import accumulate_episode
from lmtc_assist.models.meta_lmtc.model import BASES, MetaLmtc
from lmtc_assist.models.meta_lmtc.names import NameSimilarity, fit_weight, selection
from lmtc_assist.models.meta_lmtc.network import Corpus, Network, Space
from lmtc_assist.models.meta_lmtc.sampling import Sampler
from lmtc_assist.models.meta_lmtc.settings import Settings
from lmtc_assist.models.meta_lmtc.table import RowAdam
from lmtc_assist.models.runtime import Run
from lmtc_assist.taxonomy import Taxonomy
from lmtc_assist.text.analysis import terms_of

READING, META, TUNING = "Reading documents", "Meta-training", "Fine-tuning"

_CHECKPOINT = "meta-lmtc"
_MATCHES = 200
"""How many name matches training keeps for a document. The weaker ones count as zero."""
_FITTING_DOCUMENTS = 500
_NAME_BOOST = 1.5
"""A network is too sure of what it memorised, so names deserve more than their weight alone."""
_CALIBRATION_DOCUMENTS = 100


def train(
    taxonomy: Taxonomy, documents: Sequence[Document], language: str, settings: Settings, run: Run
) -> MetaLmtc:
    """Train on finished documents, and on the decisions made in open ones."""
    model, corpus, sampler = prepare(taxonomy, documents, language, settings, run)
    _optimise(model.network, sampler, run)
    model.network.eval()
    if settings.encoder_for(language):
        try:
            model.semantic = distil(settings, model.space, corpus, model.frequencies, run)
        except UnavailableError as error:
            run.note(f"{error} Meta-LMTC carries on without its semantic path.")
    # Good-Turing: a new document has about as many unseen concepts as a training one has unique.
    expected = (np.count_nonzero(corpus.counts == 1) + 1) / len(sampler)
    chosen = run.random("calibration").permutation(len(sampler))[:_CALIBRATION_DOCUMENTS]
    model.calibrate([corpus.documents[i] for i in chosen], expected)
    return model


def prepare(
    taxonomy: Taxonomy, documents: Sequence[Document], language: str, settings: Settings, run: Run
) -> tuple[MetaLmtc, Corpus, Sampler]:
    """The untrained model, and what it learns from."""
    space = Space(taxonomy, language)
    corpus = _read(space, documents, run)
    run.seed_torch("weights")
    network = BASES[settings.base].fit(settings, space, corpus, run).to(run.device)
    model = MetaLmtc(network, MetaLmtc.describe(settings, space, corpus))
    matches = _name_matches(model, corpus, run)
    texts = network.read(corpus.documents, corpus.terms)
    return model, corpus, Sampler(settings, corpus, texts, model.priors, matches)


def _name_matches(model: MetaLmtc, corpus: Corpus, run: Run) -> sparse.csr_array:
    """Settle the weight of the names, and return their part of each training logit."""
    space, weight = model.space, model.settings.name_weight
    matches = sparse.csr_array(corpus.accepted.shape, dtype=np.float32)
    if weight:
        decided = np.union1d(corpus.accepted.indices, corpus.rejected.indices)
        names = NameSimilarity(
            [space.concepts[n] for n in decided], space.language, model.frequencies
        )
        matches = names.strongest(corpus.terms, _MATCHES) @ selection(decided, len(space))
    if weight == "fitted":
        done = np.flatnonzero([document.done for document in corpus.documents])
        sample = run.random("names").permutation(done)[:_FITTING_DOCUMENTS]
        seen = np.flatnonzero(corpus.counts)
        similarity, targets = (m[sample][:, seen].toarray() for m in (matches, corpus.accepted))
        weight = _NAME_BOOST * fit_weight(similarity, targets, model.priors[seen])
    model.statistics["name_weight"] = np.array(weight, np.float64)
    return matches * weight


def _read(space: Space, documents: Sequence[Document], run: Run) -> Corpus:
    offered = set(space.taxonomy.offered)
    documents = [d for d in documents if d.done or not offered.isdisjoint(d.known + d.rejected)]
    accepted = space.matrix([[c for c in d.accepted if c in offered] for d in documents])
    rejected = space.matrix([[c for c in d.rejected if c in offered] for d in documents])
    if not accepted.nnz:
        raise UserError("Meta-LMTC needs at least one document with a label from the taxonomy.")
    terms = []
    for number, document in enumerate(documents):
        if number % 500 == 0:
            run.report(Progress(READING, number, len(documents)))
        terms.append(terms_of(document, space.language))
    return Corpus(documents, terms, accepted, rejected)


def _optimise(network: Network, sampler: Sampler, run: Run) -> None:
    settings = network.settings
    batches = math.ceil(len(sampler) / settings.batch_size)
    # One document cannot fill both a support set and a query set.
    meta_steps = 0 if settings.meta == "none" or len(sampler) < 2 else settings.meta_steps
    tuning_steps = max(settings.epochs * batches, settings.min_steps)
    blocks = Blocks.of(settings, free_memory(run.device))

    def meta_step(step: int) -> float:
        numbers = run.shard(range(step * settings.episodes, (step + 1) * settings.episodes))
        episodes = (sampler.episode(run.random("episode", number)) for number in numbers)
        losses = (accumulate_episode(network, episode, run, blocks) for episode in episodes)
        return sum(losses) / max(len(numbers), 1)

    def tuning_step(step: int) -> float:
        epoch, number = divmod(step, batches)
        order = run.random("epoch", epoch).permutation(len(sampler))
        batch = sampler.batch(order[number::batches], run.random("batch", step))
        size = min(settings.documents_at_once, math.ceil(len(batch) / run.world_size))
        # Processes may differ in their blocks, so they share out the batch by the recipe's size.
        shares = run.shard(batch.by_documents(size))
        parts = [part for share in shares for part in share.by_documents(blocks.documents)]
        with narrowed(network, *parts):
            loss = accumulate(network, parts, run, blocks)
        return loss * len(batch) / max(sum(map(len, parts)), 1)

    network.train()
    optimizers = _optimizers(network)
    start = (run.restore_checkpoint(_CHECKPOINT, network, optimizers) or {"step": 0})["step"]
    for position in range(start, meta_steps + tuning_steps):
        if position < meta_steps:
            phase, step, steps, rate = META, position, meta_steps, settings.meta_rate
        else:
            phase, step, steps, rate = TUNING, position - meta_steps, tuning_steps, settings.rate
            rate *= 1 - settings.decay * step / steps
        if step == 0:
            optimizers = _optimizers(network)  # Fine-tuning inherits only the parameters.
        loss = blocks.retry(meta_step if phase == META else tuning_step, step, network, run)
        _update(network, optimizers, rate, run)
        if not math.isfinite(loss):
            raise UserError(f"{phase} diverged at step {step + 1}. Lower the recipe's rates.")
        # The last one is always kept, since a job may yet be killed while it trains another model.
        last = position + 1 == meta_steps + tuning_steps
        run.save_checkpoint(_CHECKPOINT, network, optimizers, {"step": position + 1}, force=last)
        run.report(Progress(phase, step + 1, steps, loss))


def _optimizers(network: Network) -> list[Optimizer]:
    table = [] if network.table is None else [network.table.weight]
    dense = [p for p in network.parameters() if all(p is not weight for weight in table)]
    return [torch.optim.Adam(dense), *(RowAdam([weight]) for weight in table)]


def _update(network: Network, optimizers: Sequence[Optimizer], rate: float, run: Run) -> None:
    run.sync_gradients(network.parameters())
    for optimizer in optimizers:
        optimizer.param_groups[0]["lr"] = rate
        optimizer.step()
        optimizer.zero_grad()
