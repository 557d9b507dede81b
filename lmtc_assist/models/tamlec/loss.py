"""The width-adaptive loss, and the terms for entering a task and for rejections."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from lmtc_assist.models.tamlec.batched import enter_all, step_all
from lmtc_assist.models.tamlec.examples import Example, moves
from lmtc_assist.models.tamlec.predictor import (
    Predictor,
    Query,
    Reading,
    log_complement,
    step_odds,
)


def tat_loss(logits: Tensor, true: Tensor, widths: Tensor, smoothing: float) -> Tensor:
    """The loss of the paper's Section 3.2, summed over every true next label.

    For a true label y in a task of width w, with s = smoothing * w / (1 + w):

        -(1 - s) log P(y) - s * sum over the other labels y' of log(1 - P(y'))

    `logits` and `true` have shape (prefixes, options), and `widths` (prefixes,). A label of the
    task that is no option has P = 0, and adds nothing.
    """
    log_p = F.log_softmax(logits, dim=1)
    log_not = log_complement(log_p)
    share = (smoothing * widths / (1 + widths))[:, None]
    others = log_not.sum(dim=1, keepdim=True) - log_not
    return -(((1 - share) * log_p + share * others) * true).sum()


def batch_loss(
    predictor: Predictor, reading: Reading, examples: Sequence[Example], tasks: Sequence[str]
) -> Tensor:
    """The summed loss of some documents on some tasks, which must have generators."""
    targets = _Targets(predictor, examples, tasks)
    tensor = predictor.tensor
    done = np.array([example.done for example in examples])

    entries = enter_all(predictor, reading, tasks)
    entered = np.array([[task in example.tasks for task in tasks] for example in examples])
    loss = _binary_loss(entries, tensor(entered), tensor(entered | done[:, None]))

    # The log-probability of each rejected path, less the steps that an accepted one shares.
    avoided = entries.new_zeros(targets.rejections)
    if targets.false_entries:
        path, document, task = tensor(np.array(targets.false_entries, np.intp)).T
        avoided = avoided.index_add(0, path, F.logsigmoid(entries[document, task]))
    if queries := list(targets.queries):
        steps = step_all(predictor, reading, queries)
        true = np.zeros(steps.options.shape, bool)
        true[tuple(np.array(targets.true, np.intp).reshape(-1, 2).T)] = True
        false = np.array(targets.false_steps, np.intp).reshape(-1, 3).T
        finished = done[[query.document for query in queries]] & true.any(axis=1)
        judged = true | (finished[:, None] & (steps.options >= 0))
        decided = judged.copy()
        decided[false[1], false[2]] = True
        # Unreviewed is not rejected, yet a softmax pushes down whatever it does not raise.
        logits = torch.where(tensor(decided), steps.logits, steps.logits.detach())
        widths = tensor([predictor.space.tasks[query.task].width for query in queries])
        taken = tensor(true.astype(np.float32))
        loss = loss + tat_loss(logits, taken, widths, predictor.settings.smoothing)
        odds = step_odds(logits, steps.calibration)
        if predictor.settings.calibrate:
            loss = loss + _binary_loss(odds, taken, tensor(judged))
        if targets.false_steps:
            path, query, option = tensor(false)
            avoided = avoided.index_add(0, path, F.logsigmoid(odds[query, option]))
    if targets.rejections:
        loss = loss - (log_complement(avoided) * (avoided < 0)).sum()
    return loss


def _binary_loss(odds: Tensor, true: Tensor, counted: Tensor) -> Tensor:
    """Weighs by the mask: selecting by it would make the host wait for the device."""
    return F.binary_cross_entropy_with_logits(odds, true.float(), counted.float(), reduction="sum")


class _Targets:
    """The queries that a batch needs, and where its decisions fall among their options."""

    def __init__(
        self, predictor: Predictor, examples: Sequence[Example], tasks: Sequence[str]
    ) -> None:
        self.queries: dict[Query, int] = {}
        self.true: list[tuple[int, int]] = []
        """(query, place of the option)"""
        self.rejections = 0
        self.false_entries: list[tuple[int, int, int]] = []
        """(rejection, document, place of the task)"""
        self.false_steps: list[tuple[int, int, int]] = []
        """(rejection, query, place of the option)"""
        self._space = space = predictor.space
        places = {task: place for place, task in enumerate(tasks)}
        for document, example in enumerate(examples):
            taken = example.taken(space)
            for prefix, options in taken.items():
                for task in space.tasks_of(prefix[-1]):
                    if task in places:
                        query = Query(document, task, prefix)
                        self.true.extend(self._find(query, option) for option in options)
            for path in example.rejected:
                if (task := path[0]) not in places or not space.taxonomy[path[-1]].offered:
                    continue
                if task not in example.tasks:
                    self.false_entries.append((self.rejections, document, places[task]))
                self.false_steps.extend(
                    (self.rejections, *self._find(Query(document, task, prefix), option))
                    for prefix, option in moves(path, space)
                    if option not in taken.get(prefix, ())
                )
                self.rejections += 1

    def _find(self, query: Query, option: int) -> tuple[int, int]:
        number = self.queries.setdefault(query, len(self.queries))
        return number, self._space.options(query.prefix[-1]).index(option)
