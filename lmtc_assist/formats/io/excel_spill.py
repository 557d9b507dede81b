"""Keep a sheet's rows in an unnamed file. openpyxl's own has a name, and outlasts a kill."""

import os
import tempfile
from typing import Any

from openpyxl.worksheet._writer import WorksheetWriter


class _UnnamedWriter(WorksheetWriter):
    out: Any

    def close(self) -> None:
        super().close()
        # The workbook goes on to `open` what is in `out`, which may be a descriptor, and closes it.
        with self.out as spill:
            spill.seek(0)
            self.out = os.dup(spill.fileno())

    def cleanup(self) -> None:
        pass


def spill_unnamed(sheet: Any) -> None:
    """Call it on a write-only sheet once its panes and widths are set, before its first row."""
    sheet._writer = _UnnamedWriter(sheet, tempfile.TemporaryFile())  # noqa: SIM115
    sheet._writer.write_top()
