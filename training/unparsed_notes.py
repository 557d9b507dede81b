"""Count the Excludes1 notes of a tabular list that could not be read as codes, and say why.

python -m training.unparsed_notes [TABULAR.xml]
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

from lmtc_assist.formats.taxonomy_reading import read_taxonomy
from lmtc_assist.project.demo import icd_tabular_list
from lmtc_assist.systems.icd10cm.references import CODE, references

_EXAMPLES = 4


def why(note: str) -> str:
    if CODE.search(note):
        return "with a code that could not be read"
    if note.endswith(":"):
        return "headings of a list, whose items are notes of their own"
    if re.search(r"\b(?:see|code to)\b", note, re.IGNORECASE):
        return "directions to look elsewhere, with no code"
    return "conditions with no code"


def main(tabular: Path) -> None:
    taxonomy, _ = read_taxonomy([tabular])
    notes = [(node.id, note) for node in taxonomy for note in node.notes.get("excludes1", ())]
    unparsed = defaultdict(list)
    for node, note in notes:
        if not references(note):
            unparsed[why(note)].append(f"{node}: {note}")
    count = sum(map(len, unparsed.values()))
    print(f"{count:,} of {len(notes):,} Excludes1 notes give no code.")
    for reason, found in unparsed.items():
        print(f"{len(found):,} {reason}", *found[:_EXAMPLES], sep="\n    ")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else icd_tabular_list())
