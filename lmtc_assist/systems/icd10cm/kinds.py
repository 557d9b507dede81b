"""The kinds of warning and of note in ICD-10-CM, and how Review presents each."""

from lmtc_assist.systems.findings import FindingKind, NoteKind

NOT_BILLABLE = "not-billable"
SEVENTH_CHARACTER = "seventh-character"
EXCLUDES1 = "excludes1"
CODE_FIRST = "code-first"
USE_ADDITIONAL = "use-additional"
CANNOT_LEAD = "cannot-lead"
COMBINATION = "combination"
UNSPECIFIED = "unspecified"
TWO_STAGES = "two-stages"

FINDING_KINDS = {
    NOT_BILLABLE: FindingKind("Not billable", "complete"),
    SEVENTH_CHARACTER: FindingKind("Seventh character", "complete"),
    EXCLUDES1: FindingKind("Excludes1", "remove"),
    CODE_FIRST: FindingKind("Code first", "add"),
    USE_ADDITIONAL: FindingKind("Use additional code", "add"),
    CANNOT_LEAD: FindingKind("Cannot be principal", "reorder"),
    COMBINATION: FindingKind("Combination code", "replace"),
    UNSPECIFIED: FindingKind("Unspecified and specific", "replace"),
    TWO_STAGES: FindingKind("Two stages", "replace"),
}

NOTE_KINDS = {
    "excludes1": NoteKind("Excludes1", instruction=True),
    "code_first": NoteKind("Code first", instruction=True),
    "use_additional_code": NoteKind("Use additional", instruction=True),
    "code_also": NoteKind("Code also", instruction=True),
    "seventh_character": NoteKind("7th character", instruction=True),
    "includes": NoteKind("Includes"),
    "excludes2": NoteKind("Excludes2"),
    "notes": NoteKind("Note"),
}
