"""What a file is by its first bytes, for the message about one whose name says otherwise."""

import re

_SIGNATURES = {
    rb"\x1f\x8b": ("gzip", "Give it the name of the file inside, followed by .gz."),
    rb"\xfd7zXZ": ("xz", "Give it the name of the file inside, followed by .xz."),
    rb"BZh\d": ("bzip2", "Give it the name of the file inside, followed by .bz2."),
    rb"7z\xbc\xaf": ("7-Zip", "Unpack it first."),
    rb"Rar!\x1a": ("RAR", "Unpack it first."),
    rb"\x28\xb5\x2f\xfd": ("Zstandard", "Unpack it first."),
    rb"%PDF-": ("PDF", "End its name with .pdf."),
    rb"\{\\rtf": ("RTF", "Open it in Word and save it as .docx."),
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|table)": (
        "HTML",
        "If a download gave a web page in its place, fetch it again; or end its name with .html.",
    ),
    rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*": ("a picture", "Run text recognition (OCR) on it."),
}


def misnamed(head: bytes, expected: str) -> str | None:
    """The cause for a message, if these bytes begin a file of another kind."""
    for pattern, (kind, advice) in _SIGNATURES.items():
        if kind != expected and re.match(pattern, head):
            return f"it is {kind}, not {expected}. {advice}"
    return None
