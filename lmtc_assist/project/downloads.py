"""Taxonomies that a new project can fetch from their publishers."""

import os
import zipfile
from dataclasses import dataclass
from pathlib import Path

import httpx

from lmtc_assist import __version__
from lmtc_assist.errors import UserError
from lmtc_assist.formats.io import limits
from lmtc_assist.project.progress import OnProgress

PATIENCE_SECONDS = 60
"""For a connection, and for each piece of the answer."""


@dataclass(frozen=True)
class Published:
    title: str
    about: str
    file_name: str
    default_url: str
    variable: str
    """Of the environment. It names a mirror or a later release in place of `default_url`."""
    page: str
    """Where a person finds the file."""
    has_index: bool = False

    @property
    def url(self) -> str:
        return os.environ.get(self.variable) or self.default_url

    def error(self, cause: str) -> UserError:
        return UserError(
            f"No project was made from {self.title}. {cause} You can fetch the file yourself and "
            f"give it as the taxonomy. Its publisher's page is {self.page}"
        )


PUBLISHED = {
    "eurovoc": Published(
        "EuroVoc",
        "The EU's thesaurus in 24 languages, from its Publications Office.",
        "eurovoc_in_skos_core_concepts.zip",
        "https://op.europa.eu/o/opportal-service/euvoc-download-handler?cellarURI="
        "http%3A%2F%2Fpublications.europa.eu%2Fresource%2Fdistribution%2Feurovoc%2F20260708-0"
        "%2Fzip%2Fskos_core%2Feurovoc_in_skos_core_concepts.zip"
        "&fileName=eurovoc_in_skos_core_concepts.zip",
        "LMTC_EUROVOC_URL",
        "https://op.europa.eu/en/web/eu-vocabularies",
    ),
    "icd10cm": Published(
        "ICD-10-CM",
        "The US diagnosis codes with their alphabetic index, in English, from the CDC.",
        "icd10cm-table-and-index.zip",
        "https://ftp.cdc.gov/pub/Health_Statistics/NCHS/Publications/ICD10CM/2027/"
        "icd10cm-table-and-index-2027.zip",
        "LMTC_ICD10CM_URL",
        "https://www.cdc.gov/nchs/icd/icd-10-cm/files.html",
        has_index=True,
    ),
}


def download(published: Published, folder: Path, progress: OnProgress) -> Path:
    """The publisher's zip, as a file in `folder`."""
    path = folder / published.file_name
    progress(f"Asking for {published.title}", 0, None)
    try:
        _fetch(published, path, progress)
    except httpx.HTTPStatusError as error:
        status = error.response.status_code
        answer = f"{status} {httpx.codes.get_reason_phrase(status)}".strip()
        raise published.error(f"The server answered {answer}.") from None
    except httpx.TimeoutException:
        raise published.error("The server took too long to answer.") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        what = "The download was cut short" if path.exists() else "The server was not reached"
        raise published.error(f"{what} ({str(error).rstrip('.')}).") from None
    if not zipfile.is_zipfile(path):
        with path.open("rb") as stream:
            if stream.read(2) == b"PK":
                raise published.error("The download was cut short.")
        raise published.error("The server sent something other than a zip, such as a web page.")
    return path


def _fetch(published: Published, path: Path, progress: OnProgress) -> None:
    headers = {"User-Agent": f"lmtc-assist/{__version__}", "Accept-Encoding": "identity"}
    with httpx.stream(
        "GET", published.url, headers=headers, follow_redirects=True, timeout=PATIENCE_SECONDS
    ) as response:
        response.raise_for_status()
        total = int(response.headers.get("Content-Length", 0)) // 1000 or None
        with path.open("wb") as stream:
            for piece in response.iter_raw():
                stream.write(piece)
                if stream.tell() > limits.TAXONOMY_BYTES:
                    most = limits.TAXONOMY_BYTES // limits.MB
                    raise published.error(f"The server sent more than {most:,} MB.")
                progress(f"Downloading {published.title}, in kB", stream.tell() // 1000, total)
