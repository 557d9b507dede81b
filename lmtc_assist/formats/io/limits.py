"""Limits on what is read, each set above real use. docs/formats.md states them."""

MB = 2**20

FILE_BYTES = 4096 * MB
"""A file that is read as a stream, or all the members of an archive, once unpacked."""
EXPANSION = 200
"""Unpacked size over packed size. Prose reaches 10, and XML or replicated prose under 100."""
SAMPLE_BYTES = 64 * MB
"""What any file may unpack to, and what is unpacked before the rest is judged by it."""
WHOLE_FILE_BYTES = 256 * MB
"""A file that has to be held in memory: PDF, Word, Excel and JSON."""
MARKUP_BYTES = 64 * MB
"""HTML, ICD XML and the body of a Word file, whose trees take many times their size."""
SHARED_STRINGS_BYTES = 512 * MB
"""The text of a workbook, unpacked."""
TAXONOMY_BYTES = 512 * MB
PDF_PAGE_BYTES = 16 * MB
"""What draws one page, less its images."""
PDF_PAGE_TEXTS = 50_000
"""The pieces of text on one page. Putting those of one line in order takes quadratic time."""
PDF_ANNOTATIONS = 10_000
"""The form fields, links and comments of one page."""
PDF_LINES = 5_000
"""A page with more lines or shapes is a drawing, in which none strikes out or hides text."""
HELD_TAGS = 4_000_000
"""Of a Word file, of ICD XML, or of one row in Excel."""
HTML_TAGS = 2_000_000
HTML_NESTING = 10_000
"""The parser looks through every open element for each stray end tag."""
XML_TEXT = 1_000_000
"""The characters between two tags of a taxonomy or of catalogue records."""
RECORD_FIELDS = 20_000
"""The fields of a MARCXML record, or the subjects of any catalogue record."""
JSON_VALUES = 12_000_000
"""Of a line of JSON Lines, or a whole JSON file. Each takes up to 100 bytes of memory."""
TEXT_CHARACTERS = 10_000_000
LINE_CHARACTERS = 32_000_000
"""Or a CSV row, or a record of XML or RIS. Room for the longest text and its escapes."""
BLANK_LINES = 1_100_000
"""In a row. A spreadsheet may save all of its million empty rows."""
BLANK_CELLS = 64_000_000
"""In those rows. In a text file, each character counts as one."""
ROW_LINES = 1_000_000
"""The lines of one CSV row. An unclosed quotation mark would take in the whole file."""
ARCHIVE_MEMBERS = 1_000_000
ARCHIVE_DEPTH = 2
NESTING = 64
"""Levels of JSON or XML."""
COLUMNS = 16_384
EXCEL_ROWS = 1_048_576
EXCEL_CELL = 32_767

TOO_DEEP = f"it is nested more than {NESTING} levels deep."
TOO_MANY = f"one part of it holds more than {HELD_TAGS:,} tags."
TOO_BLANK = (
    f"more than {BLANK_LINES:,} lines or {BLANK_CELLS:,} cells in succession are blank. "
    "Delete them."
)
LONG_RECORD = f"a record is longer than {LINE_CHARACTERS:,} characters."
MANY_FIELDS = f"it has more than {RECORD_FIELDS:,} fields or subjects."
TOO_LONG = f"the text is longer than {TEXT_CHARACTERS:,} characters. Split it."
