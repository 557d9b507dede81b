"""Label Studio's exports in our own form: JSON, JSON-MIN and CSV.

JSON has an object for each task. The other two have a flat record for each annotation.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, groupby, islice
from typing import Any

from lmtc_assist.documents import Document, Origin
from lmtc_assist.formats.documents.columns import DOCUMENT_HEADINGS, match_headings, plain_heading
from lmtc_assist.formats.documents.document_records import MACHINE, METADATA, from_own_keys
from lmtc_assist.formats.documents.marks import Note
from lmtc_assist.formats.io.json_records import Record, RecordError, decode
from lmtc_assist.formats.io.tables import Table

Lines = Iterator[tuple[int, Record]]

_KINDS = ("choices", "taxonomy", "labels", "hypertextlabels", "paragraphlabels")
_BOOKKEEPING = {
    *("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"),
    *("was_cancelled", "ground_truth"),
}
_USUAL_NAMES = {
    *DOCUMENT_HEADINGS["labels"].split(),
    *("choice", "choices", "taxonomy", "sentiment", "topic", "topics", "category", "categories"),
}
_UNDERSTOOD = {METADATA, "marks", "wrongmarks", *" ".join(DOCUMENT_HEADINGS.values()).split()}
_OUR_KEYS = {"known", "rejected", "hold_comment", "wrong_marks", MACHINE, METADATA}
_SAMPLE_ROWS = 200


@dataclass
class _Annotation:
    labels: list[Any] = field(default_factory=list)
    marks: list[Record] = field(default_factory=list)
    others: Record = field(default_factory=dict)
    """Results that are no labels, by the name of their control."""

    def add(self, value: Any, in_title: bool = False) -> bool:
        """Takes the labels of one result's value, and says whether it is of a kind with any."""
        if not (lists := _chosen(value)):
            return False
        # A taxonomy gives the path to each choice.
        names = [one[-1] if isinstance(one, list) and one else one for own in lists for one in own]
        self.labels += names
        if "start" in value:
            mark = {"spans": [[value["start"], value.get("end")]], "words": value.get("text")}
            mark["field"] = "title" if in_title else "text"
            self.marks += [mark | {"concept": name} for name in names]
        return True


def from_tasks(records: Iterable[tuple[int, Record]], note: Note) -> Lines:
    """Any other record is passed on as it is."""
    for are_flat, group in groupby(records, lambda pair: _is_flat(pair[1])):
        if are_flat:
            yield from _from_flat(group, note, is_ordered=True)
        else:
            yield from ((n, _from_task(r, note) if _is_task(r) else r) for n, r in group)


def is_table(headings: Sequence[str]) -> bool:
    plain = set(map(plain_heading, headings))
    is_typical = "annotator" in plain and bool(plain & {"annotationid", "leadtime"})
    return is_typical and "known" not in plain


def read_table(table: Table, note: Note) -> Iterator[Document]:
    own = {plain_heading(name): name for name in (*_BOOKKEEPING, "id")}
    keys = {heading: own.get(plain_heading(heading), heading) for heading in table.headings}
    rows = (
        (line, {keys[key]: _cell(cell) for key, cell in row.items() if cell.strip()})
        for line, row in table.rows()
    )
    for line, record in _from_flat(rows, note, is_ordered=False):
        try:
            yield from_own_keys(record, line, Origin(table.name), note)
        except RecordError as error:
            raise table.error(str(error), line) from None


def _is_task(record: Record) -> bool:
    if not isinstance(data := record.get("data"), dict):
        return False
    if match_headings(record, DOCUMENT_HEADINGS).keys() - {"id"}:
        return False
    return bool(record.keys() & {"annotations", "completions", "predictions"} or _parts(data))


def _is_flat(record: Record) -> bool:
    if "annotator" not in record or record.keys() & _OUR_KEYS:
        return False
    if isinstance(labels := record.get("labels"), list) and not _results(labels):
        return False
    return "annotation_id" in record or any(map(_results, record.values()))


def _from_task(task: Record, note: Note) -> Record:
    record = _from_data(task["data"], task.get("id"))
    if isinstance(task.get("meta"), dict):
        record[METADATA] = task["meta"] | record[METADATA]
    given = _objects(task.get("annotations", task.get("completions")))
    title = _parts(task["data"]).get("title")

    def read(annotation: Record) -> _Annotation:
        found = _Annotation()
        for result in _objects(annotation.get("result")):
            in_title = title is not None and result.get("to_name") == title
            if not found.add(result.get("value"), in_title):
                name = str(result.get("from_name", result.get("type")))
                found.others.setdefault(name, []).append(result.get("value", result))
        return found

    record = _labelled(record, list(map(read, _counting(given, record, note))), note)
    predicted = [read(one).labels for one in _objects(task.get("predictions"))]
    if any(predicted) and record.get("labels"):
        note("predictions", str(record["id"]))
    elif any(predicted):
        record[MACHINE] = [name for names in predicted for name in names]
    return record


def _from_flat(records: Iterable[tuple[int, Record]], note: Note, is_ordered: bool) -> Lines:
    sample = list(islice(records := iter(records), _SAMPLE_ROWS))
    controls = _controls([row for _, row in sample], is_ordered)

    def read(row: Record) -> _Annotation:
        found = _Annotation()
        for key, value in row.items():
            if results := _results(value):
                for result in results:
                    found.add(result)
            elif key in controls:
                names = value if isinstance(value, list) else [value]
                if all(isinstance(name, str) for name in names):
                    found.labels += filter(None, names)
                elif value is not None:
                    found.others[key] = value
        return found

    def data(row: Record) -> Record:
        apart = _BOOKKEEPING | controls
        return {k: v for k, v in row.items() if k not in apart and not _results(v)}

    # Ids repeat where files were joined, so the rows of one task are those that agree in all.
    for shared, group in groupby(chain(sample, records), lambda pair: data(pair[1])):
        lines, rows = zip(*group, strict=True)
        record = _from_data(shared, None)
        given = list(filter(_is_annotated, rows))
        yield lines[0], _labelled(record, list(map(read, _counting(given, record, note))), note)


def _controls(sample: list[Record], is_ordered: bool) -> set[str]:
    """The keys that hold results. A single choice is a plain text, like the task's own data."""
    shaped = {key for row in sample for key, value in row.items() if _results(value)}
    found = {key for row in sample for key in row if plain_heading(key) in _USUAL_NAMES}
    data: set[str] = set()
    for row in sample:
        keys = list(row)
        if not _is_annotated(row):
            data.update(key for key in keys if row[key])
        elif is_ordered and "id" in row and _text_key(row) in keys[: keys.index("id")]:
            # JSON-MIN has the data, the id, the results and the annotator. But data with an id
            # of its own may go on after it.
            data.update(keys[: keys.index("id")])
            last = keys[keys.index("id") + 1 : keys.index("annotator")][-1:]
            found.update(set(last) - {"title", "language", *_BOOKKEEPING})
    return shaped | (found - data)


def _is_annotated(row: Record) -> bool:
    return bool(
        row.get("annotator") or row.get("annotation_id") or any(map(_results, row.values()))
    )


def _from_data(data: Record, task_id: Any) -> Record:
    """The task's data may have an id of its own."""
    keys = _parts(data) | ({"text": key} if (key := _text_key(data)) else {})
    record = {"id": task_id} | {role: data[key] for role, key in keys.items()}
    return record | {METADATA: {k: v for k, v in data.items() if k not in keys.values()}}


def _parts(data: Record) -> dict[str, str]:
    return match_headings(data, {role: DOCUMENT_HEADINGS[role] for role in ("id", "text", "title")})


def _text_key(data: Record) -> str | None:
    """People name it as they like. With no usual name and no title, it is the longest text."""
    if (parts := _parts(data)).keys() & {"text", "title"}:
        return parts.get("text")
    free = data.keys() - _BOOKKEEPING - set(parts.values())
    texts = [key for key in data if key in free and isinstance(data[key], str)]
    return max(texts, key=lambda key: len(data[key]), default=None)


def _counting(annotations: list[Record], record: Record, note: Note) -> list[Record]:
    """Those that were not cancelled or, if any is marked as the ground truth, those alone."""
    kept = []
    for one in annotations:
        if _is_true(one.get("was_cancelled")) or _is_true(one.get("skipped")):
            note("cancelled", str(record["id"]))
        else:
            kept.append(one)
    return [one for one in kept if _is_true(one.get("ground_truth"))] or kept


def _labelled(record: Record, annotations: list[_Annotation], note: Note) -> Record:
    """Finished if people agree on its labels. Otherwise it is open, with those that they share."""
    name, metadata = str(record["id"]), dict(record[METADATA])
    for annotation in annotations:
        metadata |= annotation.others
    if any(annotation.others for annotation in annotations):
        note("other_results", name)
    every = {str(label): label for one in annotations for label in one.labels}
    votes = Counter(key for one in annotations for key in set(map(str, one.labels)))
    shared = {key: label for key, label in every.items() if votes[key] == len(annotations)}
    if shared != every:
        note("disputed", name)
        metadata["disputed_labels"] = [label for key, label in every.items() if key not in shared]
    elif annotations and not every:
        note("no_results", name)
    marks = [mark for one in annotations for mark in one.marks if str(mark["concept"]) in shared]
    for mark in marks:  # Its editor writes a line break in the marked words as \n.
        is_escaped = isinstance(words := mark["words"], str) and "\\n" in words
        if is_escaped and words not in str(record.get(mark["field"])):
            mark["words"] = words.replace("\\n", "\n")
    labels = {"labels" if shared == every else "known": [*shared.values()]} if shared else {}
    # The other keys stand beside ours, where they can be mapped, unless they would pass for ours.
    free = {k: metadata.pop(k) for k in list(metadata) if plain_heading(k) not in _UNDERSTOOD}
    rest = {key: value for key, value in (("marks", marks), (METADATA, metadata)) if value}
    return {key: value for key, value in record.items() if key != METADATA} | labels | free | rest


def _chosen(value: Any) -> list[list[Any]]:
    lists = (value.get(kind) for kind in _KINDS) if isinstance(value, dict) else ()
    return [listed for listed in lists if isinstance(listed, list)]


def _results(value: Any) -> list[Record]:
    return [one for one in (value if isinstance(value, list) else [value]) if _chosen(one)]


def _objects(value: Any) -> list[Record]:
    return [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []


def _is_true(value: Any) -> bool:
    return str(value).lower() in ("true", "1")


def _cell(cell: str) -> Any:
    """Results are JSON. A text that happens to be JSON stays a text."""
    if cell.lstrip().startswith(("[", "{")):
        with suppress(RecordError):
            if _results(value := decode(cell)):
                return value
    return str(cell)
