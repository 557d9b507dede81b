"""Catalogue records for tests. A field is written as in `650 _7 $aapple$2fruits`."""

from xml.sax.saxutils import escape

from pymarc import MARCReader, parse_xml_to_array

SLIM = "http://www.loc.gov/MARC21/slim"
DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:dct="http://purl.org/dc/terms/"'


def marc(*fields, encoding="utf-8", leader="nam a"):
    """Built by hand, so that it shares no fault with the writer. MARC-8 is given as Latin-1."""
    directory = body = b""
    for field in fields:
        tag, value = field[:3], field[4:]
        if tag >= "010":
            value = value[:2].replace("_", " ") + value[3:].replace("$", "\x1f")
        data = value.encode(encoding) + b"\x1e"
        directory += f"{tag}{len(data):04}{len(body):05}".encode()
        body += data
    base = 25 + len(directory)
    start = f"{base + len(body) + 1:05}{leader}22{base:05} i 4500".encode()
    return start + directory + b"\x1e" + body + b"\x1d"


def marc_element(*fields, prefix=""):
    def element(field):
        tag, value = field[:3], escape(field[4:])
        if tag < "010":
            return f'<controlfield tag="{tag}">{value}</controlfield>'
        one, two = value[:2].replace("_", " ")
        parts = "".join(f'<subfield code="{p[0]}">{p[1:]}</subfield>' for p in value.split("$")[1:])
        return f'<datafield tag="{tag}" ind1="{one}" ind2="{two}">{parts}</datafield>'

    inner = "".join(map(element, fields))
    record = f"<record><leader>00000nam a2200000 i 4500</leader>{inner}</record>"
    return record.replace("<", f"<{prefix}").replace(f"<{prefix}/", f"</{prefix}")


def marcxml(*fields):
    return f'<collection xmlns="{SLIM}">{marc_element(*fields)}</collection>'.encode()


def oai(*payloads):
    """None stands for a deleted record."""
    records = (
        f"<record><header{' status=' + repr('deleted') if payload is None else ''}>"
        f"<identifier>oai:repo:{n}</identifier></header>"
        f"{'' if payload is None else f'<metadata>{payload}</metadata>'}</record>"
        for n, payload in enumerate(payloads, 1)
    )
    return (
        '<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><ListRecords>'
        f"{''.join(records)}<resumptionToken>x</resumptionToken></ListRecords></OAI-PMH>"
    )


def sru(*payloads):
    records = (f"<zs:record><zs:recordData>{one}</zs:recordData></zs:record>" for one in payloads)
    return (
        '<zs:searchRetrieveResponse xmlns:zs="http://www.loc.gov/zing/srw/">'
        f"<zs:records>{''.join(records)}</zs:records></zs:searchRetrieveResponse>"
    )


def fields_of(stream, format):
    """The fields of each record that was exported, as pymarc reads them."""
    stream.seek(0)

    def written(field):
        if field.control_field:
            return f"{field.tag} {field.data}"
        indicators = "".join(field.indicators).replace(" ", "_")
        return f"{field.tag} {indicators} " + "".join(f"${c}{v}" for c, v in field.subfields)

    records = MARCReader(stream) if format == "marc" else parse_xml_to_array(stream, strict=True)
    return [list(map(written, record.fields)) for record in records]
