import json
import sqlite3
import zipfile
from contextlib import closing

from lmtc_assist.project import Project
from tests.released.record import HERE


def test_a_waiting_text_and_the_file_behind_an_id_outlast_the_upgrade(tmp_path):
    with zipfile.ZipFile(HERE / "0.2.0" / "project.zip") as packed:
        packed.extractall(folder := tmp_path / "p")
    record = json.dumps(["d2", "Waiting.", "", None, [], [], {}, None, None, []])
    with closing(sqlite3.connect(folder / "project.db", isolation_level=None)) as conn:
        (batch,) = conn.execute("SELECT batch FROM documents WHERE id = 'd1'").fetchone()
        conn.execute("UPDATE batches SET report = json_set(report, '$.source', 'd1.pdf')")
        conn.execute("INSERT OR REPLACE INTO replacements VALUES ('d2', ?, ?)", [batch, record])
    (tmp_path / "d1.txt").write_text("Another file.")
    with Project(folder) as project:
        project.add(tmp_path / "d1.txt")
        project.imports.settle(["d2"], True)
        assert [project.document(d).text for d in ("d1.txt", "d2")] == ["Another file.", "Waiting."]
