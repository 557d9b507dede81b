"""What the fronts may know of the file formats."""

from lmtc_assist.formats import EXPORT_FORMATS
from lmtc_assist.formats.registry import EXPORTS, describe_documents

__all__ = ["EXPORTS", "EXPORT_FORMATS", "describe_documents"]
