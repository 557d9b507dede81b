"""Labels that an import could not resolve, the files that gave ids, and more that can wait."""

from pathlib import PurePosixPath
from unicodedata import normalize

from sqlite_utils import Database

from lmtc_assist.store.migrations import run


def migrate(db: Database) -> None:
    run(
        db,
        # `document` is no foreign key: a table of labels may name one that the project lacks.
        """CREATE TABLE unresolved_labels (
            batch INTEGER NOT NULL REFERENCES batches(id), number INTEGER NOT NULL,
            file TEXT NOT NULL, line INTEGER, document TEXT NOT NULL, part TEXT NOT NULL,
            label TEXT NOT NULL, problem TEXT NOT NULL, candidates TEXT NOT NULL,
            PRIMARY KEY (batch, number)) WITHOUT ROWID""",
        "CREATE INDEX unresolved_labels_document ON unresolved_labels (document)",
        """CREATE TABLE document_files (
            document TEXT PRIMARY KEY REFERENCES documents(id) ON DELETE CASCADE,
            stem TEXT NOT NULL, path TEXT NOT NULL) WITHOUT ROWID""",
        "CREATE INDEX document_files_stem ON document_files (stem)",
        "ALTER TABLE replacements RENAME TO waiting_texts",
        """CREATE TABLE replacements (
            document TEXT NOT NULL REFERENCES documents(id) ON DELETE CASCADE, part TEXT NOT NULL,
            batch INTEGER NOT NULL REFERENCES batches(id), record TEXT NOT NULL,
            PRIMARY KEY (document, part, batch))""",
        "INSERT INTO replacements "
        "SELECT document, 'text', batch, record FROM waiting_texts ORDER BY rowid",
        "DROP TABLE waiting_texts",
    )
    sources = db.execute("SELECT id, json_extract(report, '$.source') FROM batches").fetchall()
    for batch, source in sources:
        path = normalize("NFC", source)
        if PurePosixPath(path).suffix.lower() in (".gz", ".xz", ".bz2"):
            path = path.rpartition(".")[0]
        db.execute(
            "INSERT INTO document_files SELECT id, id, ? FROM documents WHERE id = ? AND batch = ?",
            [path, path.rpartition(".")[0], batch],
        )
