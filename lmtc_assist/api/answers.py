"""What each route answers. These run on worker threads."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from lmtc_assist import __version__
from lmtc_assist.api.messages import Batch, Examples, Options, Text, read_form
from lmtc_assist.project import Home, Project, UserError

Json = dict[str, Any]

_MOST_RESULTS = 1000
_LONGEST_WARNING = 500  # Proxies refuse a reply whose headers are long.


class Answers:
    def __init__(self, home: Home) -> None:
        self._home = home

    def info(self, _request: Request, _body: bytes) -> Response:
        return JSONResponse({"title": "lmtc-assist REST API", "version": __version__})

    def projects(self, _request: Request, _body: bytes) -> Response:
        return JSONResponse({"projects": [_describe(*named) for named in self._readable()]})

    def vocabs(self, _request: Request, _body: bytes) -> Response:
        found = [_vocab(n, p) | {"languages": sorted(_languages(p))} for n, p in self._readable()]
        return JSONResponse({"vocabs": found})

    def project(self, request: Request, _body: bytes) -> Response:
        return JSONResponse(_describe(request.path_params["project"], self._open(request)))

    def suggest(self, request: Request, body: bytes) -> Response:
        project, (text, options) = self._open(request), read_form(body)
        return _noting(project, {"results": _results(project, [text], options)[0]})

    def suggest_batch(self, request: Request, body: bytes) -> Response:
        project, options = self._open(request), Options.model_validate(dict(request.query_params))
        texts = Batch.model_validate_json(body).documents
        found = zip(texts, _results(project, texts, options), strict=True)
        return _noting(project, [{"results": r, "document_id": t.document_id} for t, r in found])

    def learn(self, request: Request, body: bytes) -> Response:
        project, documents = self._open(request), Examples.model_validate_json(body).documents()
        if not documents:
            return Response(status_code=204)
        report = project.imports.add("REST API", documents)
        if report.error:
            raise HTTPException(400, report.error)
        headers = {"Import-Summary": report.summary}
        if report.warnings:
            headers["Import-Warnings"] = _header(report.warnings)
        return Response(status_code=204, headers=headers)

    def _open(self, request: Request) -> Project:
        name = request.path_params["project"]
        if name not in self._home.names():
            raise HTTPException(404, f"There is no project {name!r}.")
        return self._home.open(name)

    def _readable(self) -> Iterator[tuple[str, Project]]:
        """One damaged project must not hide the others. Its own route gives the cause."""
        for name in self._home.names():
            with suppress(UserError):
                yield name, self._home.peek(name)


def _noting(project: Project, content: object) -> Response:
    notes = project.suggesting.notes
    return JSONResponse(content, headers={"Model-Warnings": _header(notes)} if notes else None)


def _header(warnings: Sequence[str]) -> str:
    return json.dumps([warning[:_LONGEST_WARNING] for warning in warnings])


def _describe(name: str, project: Project) -> Json:
    active = project.training.versions.active()
    return {
        "project_id": name,
        "name": project.name,
        "language": project.language,
        "backend": {"backend_id": "lmtc-assist"},
        "vocab": _vocab(name, project),
        "vocab_language": project.language,
        # To a client it means "can suggest", which needs no training here.
        "is_trained": project.suggesting.fault is None,
        "modification_time": active and active.time,
    }


def _vocab(name: str, project: Project) -> Json:
    return {"vocab_id": name, "size": project.count_concepts(), "loaded": True}


def _languages(project: Project) -> set[str]:
    return {project.language, *project.taxonomy.languages}


def _results(project: Project, texts: Sequence[Text], options: Options) -> list[list[Json]]:
    if options.language and options.language not in _languages(project):
        raise HTTPException(400, f"The taxonomy has no labels in {options.language!r}.")
    if not options.limit:
        return [[] for _ in texts]
    ranked = project.suggest(
        *(text.document() for text in texts),
        top=min(options.limit, _MOST_RESULTS),
        evidence=False,
        warn=lambda _: None,
    )
    found, taxonomy = list(ranked), project.taxonomy
    return [
        [
            {
                "uri": project.exports.uri(s.id),
                "label": taxonomy[s.id].translations.get(options.language, s.label),
                "notation": taxonomy[s.id].notation or None,
                "score": s.score,
            }
            for s in suggestions
            if s.score >= options.threshold and (document.text.strip() or document.title)
        ]
        for document, suggestions in found
    ]
