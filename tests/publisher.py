"""A stand-in for the publishers of EuroVoc and ICD-10-CM, on 127.0.0.1."""

import io
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from lmtc_assist.project.downloads import PUBLISHED
from tests.icd_samples import INDEX, NEOPLASMS, TABULAR

THESAURUS = """<?xml version="1.0" encoding="UTF-8"?>
<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
       xmlns="http://www.w3.org/2004/02/skos/core#" xml:base="http://eurovoc.europa.eu/">
<Concept r:about="1"><notation>77</notation><prefLabel xml:lang="en">77 GAMES</prefLabel>
  <prefLabel xml:lang="de">77 SPIELE</prefLabel><inScheme r:resource="domains"/></Concept>
<ConceptScheme r:about="2"><notation>7701</notation><prefLabel>7701 Skat</prefLabel></ConceptScheme>
<Concept r:about="3"><prefLabel xml:lang="en">trump</prefLabel><topConceptOf r:resource="2"/>
  <prefLabel xml:lang="de">Trumpf</prefLabel><altLabel xml:lang="de">Atout</altLabel></Concept>
</r:RDF>"""


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


EUROVOC = zipped({"eurovoc_in_skos_core_concepts.rdf": THESAURUS})
CDC_MEMBERS = {
    "Table and Index/": "",
    "Table and Index/XML/icd10cm-FY31-list.xml": TABULAR,
    "Table and Index/XML/icd10cm_index_2031 .XML": INDEX,
    "Table and Index/XML/tables/growths.xml": NEOPLASMS,
    "Table and Index/XML/addenda.xml": "<ICD10CM.addenda/>",
    "Table and Index/XSD/icd10cm-tabular.xsd": '<schema><element name="ICD10CM.tabular"/></schema>',
    "Table and Index/PDF/icd10cm-tabular.pdf": b"%PDF-1.4\n" + bytes(200_000),
    "README.txt": "Effective October 1.",
}
ICD = zipped(CDC_MEMBERS)


class Publisher(ThreadingHTTPServer):
    """Each address redirects to its file, which is sent in two halves."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.go_on = threading.Event()
        """The second half waits for it."""
        self.reset()
        base = f"http://127.0.0.1:{self.server_port}"
        self.env = {p.variable: f"{base}/handler?file={key}" for key, p in PUBLISHED.items()}
        self.env["no_proxy"] = "127.0.0.1"

    def reset(self):
        self.files = {"eurovoc": EUROVOC, "icd10cm": ICD}
        self.cuts_short, self.states_length, self.asked = False, True, []
        self.go_on.set()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.asked.append(self.path)
        if self.path.startswith("/handler"):
            self.send_response(302)
            self.send_header("Location", f"/{self.path.partition('=')[2]}")
            self.end_headers()
        elif (content := server.files.get(self.path[1:])) is None:
            self.send_error(404)
        else:
            self.send_response(200)
            if server.states_length:
                self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[: len(content) // 2])
            if not server.cuts_short and server.go_on.wait():
                self.wfile.write(content[len(content) // 2 :])

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with Publisher() as publisher:
        threading.Thread(target=publisher.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield publisher
        finally:
            publisher.go_on.set()
            publisher.shutdown()
