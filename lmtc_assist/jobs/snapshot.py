"""The taxonomy and documents that a job learns from, fixed at its start.

Texts are in a file of their own, which is removed when the job ends. The decisions stay, so that
a stopped job can be given the same texts again and resume.
"""

import hashlib
import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from lmtc_assist.cache import Cache
from lmtc_assist.documents import HELD_OUT_FOLD, Document, fold, marks_of
from lmtc_assist.jobs import trained_texts
from lmtc_assist.jobs.folder import JobFolder, read_json, write_json
from lmtc_assist.suggest.embeddings import Embeddings
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.systems.lexicon import Edit
from lmtc_assist.taxonomy import Concept, Taxonomy
from lmtc_assist.text.analysis import AnalyzedDocument
from lmtc_assist.text.features import TERM, Indexed


@dataclass(frozen=True)
class Origin:
    """The state of the project that a snapshot was taken from."""

    language: str
    release: int
    revision: int
    task_level: int
    base: str | None
    """The version that the job starts from: the active one, or a waiting adaptation of it."""
    earlier: Sequence[str | None] = ()
    """If `base` was waiting, the versions that it builds on, back to the active one."""
    edits: Sequence[Sequence[Any]] = ()
    """The project's changes to its lexicon."""
    encoder: str = ""
    """The multilingual one that the project uses, if it is on the worker's machine."""


@dataclass(frozen=True)
class Snapshot:
    origin: Origin
    digest: str
    taxonomy: Taxonomy
    training: list[Document]
    indexed: list[Indexed]
    """`training` again, as terms."""
    held_out: dict[str, Document]
    """Finished documents that are never trained on, by fingerprint and if need be by title."""
    embeddings: Embeddings | None = None
    last_finished: int = 0
    """The revision of the finished document that was decided on last, held out or not."""

    def empty_index(self) -> CorpusIndex:
        edits = tuple(map(Edit._make, self.origin.edits))
        index = CorpusIndex(self.taxonomy, self.origin.language, edits)
        index.embeddings = self.embeddings
        return index


def write(
    job: JobFolder,
    origin: Origin,
    taxonomy: Taxonomy,
    examples: Iterable[Indexed],
    inherited: Iterable[str],
) -> None:
    """`inherited` has the fingerprints of the texts that the parts to be kept were trained on."""
    job.forget()
    job.snapshot.mkdir(mode=0o770)
    trained_texts.write(job.snapshot, inherited)
    with (job.snapshot / "taxonomy.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(concept.to_record()) + "\n" for concept in taxonomy)
    digest = hashlib.sha256()
    with (
        (job.snapshot / "decisions.jsonl").open("w", encoding="utf-8") as decisions,
        job.texts.open("w", encoding="utf-8") as texts,
    ):
        for d in examples:
            if document := d.read(d.id):
                decided = [d.id, d.fingerprint, d.done, d.accepted, d.rejected]
                marks = [
                    [m.to_record() for m in own] for own in (document.marks, document.wrong_marks)
                ]
                digest.update(json.dumps([*decided, marks]).encode())
                decisions.write(json.dumps([*decided, d.revision, *marks]) + "\n")
                texts.write(_text_line(d, document))
    digests = {"digest": digest.hexdigest(), "taxonomy": taxonomy.cache.digest}
    write_json(job.snapshot / "origin.json", asdict(origin) | digests)


def base_of(job: JobFolder) -> str | None:
    return read_json(job.snapshot / "origin.json").get("base")


def restore_texts(job: JobFolder, find: Callable[[str], Indexed | None]) -> bool:
    """Complete an earlier snapshot. False if there is none, or one of its texts has changed."""
    if not read_json(job.snapshot / "origin.json"):
        return False
    with job.texts.open("w", encoding="utf-8") as texts:
        for document_id, fingerprint, *_ in _records(job.snapshot / "decisions.jsonl"):
            example = find(document_id)
            document = example and example.read(document_id)
            if not example or not document or example.fingerprint != fingerprint:
                return False
            texts.write(_text_line(example, document))
    return True


def read(job: JobFolder, device: str = "cpu") -> Snapshot:
    about = read_json(job.snapshot / "origin.json")
    digest = about.pop("digest")
    named = about.pop("taxonomy", "")
    concepts = map(Concept.from_record, _records(job.snapshot / "taxonomy.jsonl"))
    taxonomy = Taxonomy(concepts, Cache(job.cache if named else None, named))
    origin = Origin(**about)
    embeddings = Embeddings(origin.encoder, job.cache, device) if origin.encoder else None
    snapshot = Snapshot(origin, digest, taxonomy, [], [], {}, embeddings)
    last = 0
    records = zip(_records(job.snapshot / "decisions.jsonl"), _records(job.texts), strict=True)
    for (document_id, fingerprint, done, accepted, rejected, *later), texts in records:
        revision, marks, wrong = later or (0, (), ())  # A job that 0.2.0 stopped has none of these.
        title, text, terms, language = texts
        last = max(last, revision * done)
        labels, known = (tuple(accepted), ()) if done else (None, tuple(accepted))
        counts = np.frombuffer(b64decode(terms), TERM)
        document = AnalyzedDocument(
            *(document_id, text, title, labels, known, tuple(rejected)),
            metadata={"language": language},
            marks=marks_of(marks),
            wrong_marks=marks_of(wrong),
            terms=counts,
        )
        if fold(fingerprint) != HELD_OUT_FOLD:
            snapshot.training.append(document)
            snapshot.indexed.append(Indexed.of(document, fingerprint, counts, revision, language))
        elif done:
            # Copies count once, but records that share only a stock text are no copies.
            first = snapshot.held_out.setdefault(fingerprint, document)
            if first.title.split() != title.split():
                snapshot.held_out[f"{fingerprint} {' '.join(title.split())}"] = document
    return replace(snapshot, last_finished=last)


def _text_line(example: Indexed, document: Document) -> str:
    terms = b64encode(example.terms.tobytes()).decode()
    return json.dumps([document.title, document.text, terms, example.language]) + "\n"


def _records(path: Path) -> Iterator[Any]:
    with path.open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)
