"""What a request may hold, with Annif's defaults and limits."""

from typing import Annotated
from urllib.parse import parse_qsl

from pydantic import BaseModel, Field, RootModel, ValidationError
from starlette.exceptions import HTTPException

from lmtc_assist.project import Document
from lmtc_assist.project.documents.posted import posted_document

MOST_BYTES = 8 * 2**20
MOST_IN_A_BATCH = 32
_MOST_FIELDS = 200


class Options(BaseModel):
    limit: int = Field(10, ge=0)
    threshold: float = Field(0.0, ge=0, le=1)
    language: str = Field("", max_length=35)


class Text(BaseModel):
    text: str
    document_id: str | None = Field(None, max_length=1000)
    metadata: Annotated[dict[str, str], Field(fail_fast=True)] = {}

    def document(self, uris: list[str] | None = None) -> Document:
        return posted_document(self.text, self.document_id, self.metadata, uris)


class Batch(BaseModel):
    documents: list[Text] = Field(max_length=MOST_IN_A_BATCH, fail_fast=True)


class _Subject(BaseModel):
    uri: str = Field(min_length=1, max_length=1000)


class _Finished(Text):
    # Annif passes over a record that lacks either. Here the sender is told.
    text: str = Field(pattern=r"[^\s\x00]")
    subjects: list[_Subject] = Field(fail_fast=True)


class Examples(RootModel[Annotated[list[_Finished], Field(fail_fast=True)]]):
    def documents(self) -> list[Document]:
        return [d.document([s.uri for s in d.subjects]) for d in self.root]


def read_form(body: bytes) -> tuple[Text, Options]:
    try:
        pairs = parse_qsl(
            body.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MOST_FIELDS
        )
    except ValueError:
        raise HTTPException(400, f"A form is UTF-8, with {_MOST_FIELDS} fields at most.") from None
    prefix, fields = "metadata_", dict(pairs)
    metadata = {key.removeprefix(prefix): value for key, value in pairs if key.startswith(prefix)}
    return Text.model_validate({**fields, "metadata": metadata}), Options.model_validate(fields)


def first_fault(error: ValidationError) -> str:
    """Where and why, without the value, which may be a document or a secret."""
    fault = error.errors(include_input=False, include_url=False)[0]
    place = ".".join(map(str, fault["loc"]))[:200] or "body"
    return f"{place}: {fault['msg'].removeprefix('Value error, ')}."
