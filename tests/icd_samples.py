"""An invented classification with its alphabetic index, in the shape of the CDC's files."""


def code(name, label, inside=""):
    return f"<diag><name>{name}</name><desc>{label}</desc>{inside}</diag>"


def term(title, *inside, tag="term", **parts):
    stated = "".join(f"<{name}>{text}</{name}>" for name, text in parts.items())
    return f"<{tag}><title>{title}</title>{stated}{''.join(inside)}</{tag}>"


def main(title, *inside, **parts):
    return term(title, *inside, tag="mainTerm", **parts)


def index(*main_terms, headings=()):
    heads = "".join(f'<head col="{n}">{head}</head>' for n, head in enumerate(headings, 2))
    table = f"<indexHeading>{heads}</indexHeading>" if heads else ""
    return f"<ICD10CM.index>{table}<letter>{''.join(main_terms)}</letter></ICD10CM.index>"


def cells(*codes):
    return "".join(f'<cell col="{n}">{text}</cell>' for n, text in enumerate(codes, 2))


def tabular(*codes):
    return (
        "<ICD10CM.tabular><chapter><name>1</name><desc>Ills (A00-A09)</desc>"
        f'<section id="A00-A09"><desc>Common ills (A00-A09)</desc>{"".join(codes)}</section>'
        "</chapter></ICD10CM.tabular>"
    )


CODES = (
    code("A01", "Glimmer fever", "<excludes1><note>frost fever (A02)</note></excludes1>"),
    code("A02", "Frost fever"),
    code("A03", "Wobble", code("A03.1", "Wobble of knee") + code("A03.2", "Night wobble of knee")),
    code("A04", "Glow in diseases classified elsewhere"),
    code("A05", "Fierce growth of horn"),
    code("A06", "Mild growth of horn"),
)
TABULAR = tabular(*CODES)
INDEX = index(
    main(
        "Fever, feverish<nemod>(mild)</nemod> NEC",
        term("with", term("glow", code="A01", manif="A04")),
        term("frost<nemod>(acute)</nemod>", term("late", code="A02.7"), code="A02"),
        term("marsh", code="B77.1"),
        code="A01",
    ),
    main("Chill", see="Fever, frost"),
    main("Knee", see="condition"),
    main("Lumpoma", term("cold", code="A02"), seeAlso="Neoplasm, benign, by site"),
    main("Wöbble", term("knee", term("at night", code="A03.2"), code="A03.1"), code="A03.-"),
)
NEOPLASMS = index(
    main(
        "Neoplasm, neoplastic",
        term("horn", cells("A05", "A06")),
        term("belly", cells("A05", "A06")),
    ),
    headings=("Malignant Primary", "Benign"),
)


def write_icd(folder, **contents):
    """The paths of the files, by default the tabular list, the index and a table."""
    contents = contents or {"tabular": TABULAR, "index": INDEX, "neoplasms": NEOPLASMS}
    for name, content in contents.items():
        (folder / f"{name}.xml").write_text(content, encoding="utf-8")
    return [folder / f"{name}.xml" for name in contents]
