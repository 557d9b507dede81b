"""Give the commands oversized and deeply nested files, under a cap of 2 GB of address space.

    python -m benchmarks.refusals [WORD ...]

Each file must be refused with one message that names a cause other than memory. WORD keeps the
files whose names hold it. The files are made one at a time in a temporary folder. Linux only.
"""

import argparse
import bz2
import gzip
import io
import lzma
import os
import random
import resource
import subprocess
import sys
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

MB = 2**20
_CAP = 2048 * MB
_CPU_SECONDS = 60
_COMMAND = (sys.executable, "-m", "lmtc_assist")

_ROW = b'{"id": "1", "text": "A note."}\n'
_HEADER = b"id,text,labels\n"
_RDF = b'<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
_XZ = partial(lzma.compress, preset=1)


def filled(piece: bytes, megabytes: int) -> bytes:
    return piece * (megabytes * MB // len(piece))


def packed(
    piece: bytes, megabytes: int, head: bytes = b"", pack: Callable[[bytes], bytes] = gzip.compress
) -> bytes:
    """Compressed members may be joined, so one is made and repeated."""
    return pack(head) + pack(filled(piece, 2)) * (megabytes // 2)


def varied_rows() -> bytes:
    """Rows that pack no better than the limit on expansion allows."""
    ids = random.Random(0).sample(range(10**9), 6300)
    return b"".join(b'{"id": "%d", "text": "%s"}\n' % (n, b"note " * 60) for n in ids)


def zipped(members: dict[str, bytes], listed: int = 1) -> bytes:
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
        archive.filelist *= listed
    return stream.getvalue()


def tar_of_many() -> bytes:
    return packed(b"".join(tarfile.TarInfo(f"{n}.txt").tobuf() for n in range(4096)), 600)


def pdf(megabytes: int, pages: int = 1, in_form: bool = False) -> bytes:
    """Pages that all draw one stream, as their contents or as a form."""
    drawing = zlib.compress(filled(b"BT (word) Tj ET\n", megabytes))
    resources = b"/Resources<</Font<</F<</Subtype/Type1/BaseFont/Helvetica>>>>%s>>"
    page = b"<</Type/Page/Parent 2 0 R/Contents %d 0 R%s>>" % (
        4 if in_form else 3,
        resources % (b"/XObject<</X 3 0 R>>" * in_form),
    )
    kids = b" ".join(b"%d 0 R" % (5 + n) for n in range(pages))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%s]>>" % (pages, kids),
        b"<</Subtype/Form%s/Filter/FlateDecode/Length %d>>stream\n%s\nendstream"
        % (resources % b"", len(drawing), drawing),
        b"<</Length 5>>stream\n/X Do\nendstream",
        *[page] * pages,
    ]
    body, places = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        places += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    end = b"xref\n0 %d\n%strailer<</Root 1 0 R/Size %d>>\nstartxref\n%d\n%%%%EOF"
    return body + end % (len(objects) + 1, places, len(objects) + 1, len(body))


def entities(declared: bytes, used: bytes) -> bytes:
    element = b"<r:Description><r:value>%s</r:value></r:Description>" % used
    return b"<!DOCTYPE r [%s]>%s%s</r:RDF>" % (declared, _RDF, element)


def nested_entities() -> bytes:
    levels = (b'<!ENTITY e%d "%s">' % (n + 1, b"&e%d;" % n * 10) for n in range(9))
    return entities(b'<!ENTITY e0 "word">' + b"".join(levels), b"&e9;")


DOCUMENTS: dict[str, Callable[[], bytes]] = {
    "5GB-same-rows.jsonl.gz": lambda: packed(_ROW, 5000),
    "5GB-varied-rows.jsonl.gz": lambda: packed(varied_rows(), 5000),
    "5GB-varied-rows.jsonl.xz": lambda: packed(varied_rows(), 5000, pack=_XZ),
    "5GB-same-rows.jsonl.bz2": lambda: packed(_ROW, 5000, pack=bz2.compress),
    "2.4GB-row.csv.gz": lambda: packed(b"word,", 2400, _HEADER),
    "400MB-blank-rows.csv.gz": lambda: packed(b",,\n", 400, _HEADER),
    "100MB-blank-rows.csv": lambda: _HEADER + filled(b"," * 400 + b"\n", 100),
    "open-quote.csv": lambda: _HEADER + b'1,"' + filled(b"a line of the note\n", 50),
    "5GB-gzip-inside.zip": lambda: zipped({"a.jsonl.gz": packed(_ROW, 5000)}),
    "5GB-zips-inside.zip": lambda: zipped(
        dict.fromkeys((f"{n}.zip" for n in range(100)), zipped({"a.jsonl": filled(_ROW, 50)}))
    ),
    "deep.zip": lambda: zipped({"a.zip": zipped({"b.zip": zipped({"c.txt": b"word"})})}),
    "many-files.zip": lambda: zipped({"a.txt": b"word"}, listed=1_000_001),
    "many-files.tar.gz": tar_of_many,
    "300MB-sheet.xlsx": lambda: zipped({"xl/worksheets/s.xml": filled(b"<row><c/></row>", 300)}),
    "deep.xlsx": lambda: zipped({"xl/worksheets/s.xml": filled(b"<c>", 30)}),
    "200MB-body.docx": lambda: zipped({"word/document.xml": filled(b"<w:p/>", 200)}),
    "many-tags.docx": lambda: zipped({"word/document.xml": filled(b"<w:p/>", 60)}),
    "200MB-stream.pdf": lambda: pdf(200),
    "60MB-form.pdf": lambda: pdf(60, in_form=True),
    "1000-pages-of-15MB.pdf": lambda: pdf(15, pages=1000),
    "deep.html": lambda: filled(b"<div>", 60),
    "open-tags.html": lambda: filled(b"<a ", 2),
    "deep.json": lambda: filled(b'{"a":', 40),
    "many-values.json": lambda: b"[" + filled(b"{},", 100) + b"{}]",
}
TAXONOMIES: dict[str, Callable[[], bytes]] = {
    "3GB.ttl.xz": lambda: packed(b"<a> <b> <c> .\n", 3000, pack=_XZ),
    "1GB-varied-rows.jsonl.gz": lambda: packed(varied_rows(), 1000),
    "deep.ttl": lambda: b"<a> <b> " + filled(b"[ <b> ", 30),
    "deep.jsonld": lambda: filled(b'{"@graph":[', 30),
    "deep.rdf": lambda: _RDF + filled(b"<r:Description><r:value>", 30),
    "many-tags.xml": lambda: b"<ICD10CM.tabular>" + filled(b"<a/>", 60),
    "nested-entities.rdf": nested_entities,
    "repeated-entity.rdf": lambda: entities(b'<!ENTITY e "%s">' % (b"x" * 200), filled(b"&e;", 30)),
}
_SUGGESTED = ("5GB-same-rows.jsonl.gz", "2.4GB-row.csv.gz", "400MB-blank-rows.csv.gz", "deep.json")
"""`suggest` reads as `add` does, and is slower to start."""


def _make(path: Path) -> None:
    path.write_bytes((DOCUMENTS | TAXONOMIES)[path.name]())


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (_CAP, _CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (_CPU_SECONDS, _CPU_SECONDS))


def is_refused(file: Path, *words: str | Path) -> bool:
    """Run a command on a file, and print its row of the table."""
    began = time.perf_counter()
    with subprocess.Popen(
        [*_COMMAND, *words, file],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=_cap,
    ) as process:
        said = "".join(process.stderr or ())
        _, status, usage = os.wait4(process.pid, 0)
    seconds, code = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
    errors = [line for line in said.splitlines() if line.startswith(f"Error: {file.name}")]
    refused = code == 1 and len(errors) == 1 and "Traceback" not in said and "memory" not in said
    message = errors[0].removeprefix(f"Error: {file.name}").lstrip(":, ") if refused else ""
    cells = (file.name, words[0], f"{seconds:.1f}", usage.ru_maxrss // 1024)
    outcome = message or f"FAILED with status {code}: {said[-200:]!r}"
    print("|", " | ".join(map(str, (*cells, outcome))), "|", flush=True)
    return refused


def run(folder: Path, names: list[str]) -> list[bool]:
    project, taxonomy = folder / "project", folder / "taxonomy.csv"
    taxonomy.write_text("id,label\n1,note\n")
    init: list[str | Path] = [*_COMMAND, "init", project, "--taxonomy", taxonomy]
    subprocess.run(init, check=True, capture_output=True)
    print("| File | Command | Seconds | Peak MB | Message |\n|---|---|---|---|---|")
    results = []
    # In a process of their own, since a command's peak memory starts from this one's.
    with ProcessPoolExecutor(1) as maker:
        for file in (folder / name for name in names):
            maker.submit(_make, file).result()
            if file.name in TAXONOMIES:
                results.append(is_refused(file, "init", folder / "new", "--taxonomy"))
            else:
                results.append(is_refused(file, "add", project))
            if file.name in _SUGGESTED:
                results.append(is_refused(file, "suggest", project))
            file.unlink()
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""], metavar="WORD")
    words = parser.parse_args().words
    names = [name for name in DOCUMENTS | TAXONOMIES if any(word in name for word in words)]
    with TemporaryDirectory() as folder:
        results = run(Path(folder), names)
    print(f"\nRefused: {sum(results)} of {len(results)}.")
    raise SystemExit(not all(results))


if __name__ == "__main__":
    main()
