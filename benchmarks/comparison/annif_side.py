"""Annif through its command line, in an environment of its own."""

import configparser
import json
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from rdflib import RDF, SKOS, Graph, Literal, URIRef

from benchmarks.comparison.systems import Setting, Training
from benchmarks.processes import Command, Cost, run
from lmtc_assist.documents import Document
from lmtc_assist.errors import UserError
from lmtc_assist.formats.documents.annif_writing import write_tsv_corpus
from lmtc_assist.formats.io.uris import from_uri, to_uri
from lmtc_assist.taxonomy import Taxonomy
from training.samples import sample, unlabelled

PARABEL, MLLM, ENSEMBLE, YAKE = "annif-parabel", "annif-mllm", "annif-ensemble", "annif-yake"
TRAINED = (PARABEL, MLLM, ENSEMBLE)
BACKENDS = {
    PARABEL: {"backend": "omikuji"},
    MLLM: {"backend": "mllm"},
    ENSEMBLE: {"backend": "ensemble", "sources": f"{PARABEL}:0.7,{MLLM}:0.3"},
    YAKE: {"backend": "yake"},
}
_SNOWBALL = {
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fr": "french",
    "it": "italian",
    "nl": "dutch",
    "pt": "portuguese",
}
_USUAL_LIMIT = 100


def find_annif(named: str | None) -> Path:
    """The program, once it is certain that it will not go and download NLTK's data."""
    if not named or not (found := shutil.which(named)):
        raise UserError("Annif was not found. Give --annif or set LMTC_ANNIF to its program.")
    program = Path(found).resolve()
    python = shutil.which("python", path=program.parent)
    check = "import nltk; nltk.data.find('tokenizers/punkt_tab')"
    if not python or subprocess.run([python, "-c", check], capture_output=True).returncode:
        raise UserError(f"{program} is not in an environment with NLTK's punkt_tab.")
    return program


def as_skos(taxonomy: Taxonomy, language: str) -> Graph:
    """With all that MLLM uses. Annif would suggest any concept, so groups become collections."""
    graph, offered = Graph(), set(taxonomy.offered)
    for concept in taxonomy:
        node = URIRef(to_uri(concept.id))
        if concept.id in offered:
            graph.add((node, RDF.type, SKOS.Concept))
            graph.add((node, SKOS.prefLabel, Literal(concept.label, language)))
            for label in concept.alt_labels:
                graph.add((node, SKOS.altLabel, Literal(label, language)))
            links = {
                SKOS.broader: concept.parents,
                SKOS.narrower: taxonomy.children(concept.id),
                SKOS.related: concept.related,
            }
        else:
            graph.add((node, RDF.type, SKOS.Collection))
            links = {SKOS.member: list(taxonomy.descendants(concept.id))}
        for relation, others in links.items():
            for other in sorted(offered.intersection(others)):
                graph.add((node, relation, URIRef(to_uri(other))))
    return graph


class Annif:
    """One installation's vocabulary and projects. `teach` gives it its training documents."""

    def __init__(self, program: Path, folder: Path, setting: Setting, mllm_documents: int) -> None:
        self._program, self._folder, self._setting = program, folder, setting
        self._mllm_documents = mllm_documents
        self._env = {
            "ANNIF_PROJECTS": str(folder / "projects.cfg"),
            "ANNIF_DATADIR": str(folder / "data"),
            "HF_HUB_OFFLINE": "1",
        }
        self.teach([])

    def teach(self, documents: Sequence[Document]) -> None:
        self._documents = documents
        self._trained: dict[str, Training] = {}

    def train(self, system: str) -> Training:
        vocabulary = self._vocabulary
        if system == YAKE:
            return Training(0, vocabulary, Cost(), Cost())
        if system == ENSEMBLE:
            parabel, mllm = self.train(PARABEL), self.train(MLLM)
            return Training(parabel.documents, vocabulary, Cost(), parabel.train + mllm.train)
        if system not in self._trained:
            documents = self._documents
            if system == MLLM and len(documents) > self._mllm_documents:
                documents = sample(documents, self._mllm_documents, self._setting.seed)
            corpus = self._write("train.tsv", documents)
            words = "train", system, corpus, "--jobs", self._setting.cores
            cost = self._run({f"{system}-train.out": words})
            self._trained[system] = Training(len(documents), vocabulary, Cost(), cost)
        return self._trained[system]

    def suggest(self, system: str, output: Path) -> Cost:
        """`annif index` works on one core, so each core gets a process and a share of the file."""
        test, cores = list(map(unlabelled, self._setting.test)), self._setting.cores
        shards = [test[start::cores] for start in range(min(cores, len(test)))]
        # Omikuji logs to standard output, so the answers need files of their own.
        answers = [self._folder / f"answers-{n}.jsonl" for n in range(len(shards))]
        index = "index", system, "--limit", self._setting.top, "--no-include-doc", "--force"
        commands = {
            f"{system}-index-{n}.out": (*index, "-O", answers[n], self._write(f"{n}.tsv", shard))
            for n, shard in enumerate(shards)
        }
        cost = self._run(commands)
        with output.open("w", encoding="utf-8") as stream:
            for answer, shard in zip(answers, shards, strict=True):
                lines = answer.read_bytes().splitlines()
                if len(lines) != len(shard):  # The lines are matched to documents by position.
                    raise UserError(f"Annif answered {len(lines)} of {len(shard)} documents.")
                for document, line in zip(shard, lines, strict=True):
                    found = [
                        {"id": from_uri(s["uri"]), "label": s["label"], "score": s["score"]}
                        for s in json.loads(line)["results"]
                    ]
                    print(json.dumps({"id": document.id, "suggestions": found}), file=stream)
        return cost

    @cached_property
    def _vocabulary(self) -> Cost:
        language = self._setting.language
        self._folder.mkdir(exist_ok=True)
        stemmer = _SNOWBALL.get(language)
        shared = {
            "language": language,
            "vocab": "taxonomy",
            "analyzer": f"snowball({stemmer})" if stemmer else f"simplemma({language})",
            "limit": str(max(_USUAL_LIMIT, self._setting.top)),
        }
        projects = configparser.ConfigParser()
        projects.read_dict({name: shared | backend for name, backend in BACKENDS.items()})
        with (self._folder / "projects.cfg").open("w", encoding="utf-8") as stream:
            projects.write(stream)
        skos = self._folder / "taxonomy.ttl"
        # N-Triples are Turtle too, and far quicker to write.
        as_skos(self._setting.taxonomy, language).serialize(skos, "nt", encoding="utf-8")
        return self._run({"load-vocab.out": ("load-vocab", "taxonomy", skos, "--force")})

    def _write(self, name: str, documents: Sequence[Document]) -> Path:
        """As TSV, with the title before the text. Annif reads its JSON Lines more slowly."""
        with (path := self._folder / name).open("wb") as stream:
            write_tsv_corpus(documents, stream, self._setting.taxonomy, True)
        return path

    def _run(self, commands: Mapping[str, Command]) -> Cost:
        placed = {self._folder / name: (self._program, *words) for name, words in commands.items()}
        # Processes side by side must not fight for the cores.
        return run(placed, self._env | ({"OMP_NUM_THREADS": "1"} if len(placed) > 1 else {}))
