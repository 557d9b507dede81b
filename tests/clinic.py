"""A project with a few real ICD-10-CM codes, so that the starter lexicon reads its notes."""

from lmtc_assist.project import Project

ENCOUNTERS = (
    '<sevenChrDef><extension char="A">initial encounter</extension>'
    '<extension char="D">subsequent encounter</extension>'
    '<extension char="S">sequela</extension></sevenChrDef>'
)


def code(name, title, *inside, **notes):
    stated = "".join(f"<{kind}><note>{note}</note></{kind}>" for kind, note in notes.items())
    return f"<diag><name>{name}</name><desc>{title}</desc>{stated}{''.join(inside)}</diag>"


def category(name, title, **notes):
    """A billable code, below a category of the same title."""
    return code(name[:3], title, code(name, title, **notes))


CODES = (
    category("E03.9", "Hypothyroidism, unspecified"),
    category("E86.0", "Dehydration"),
    category("F02.80", "Dementia in other diseases classified elsewhere"),
    category("G30.9", "Alzheimer's disease, unspecified"),
    category("G35.D", "Multiple sclerosis, unspecified"),
    code("I10", "Essential (primary) hypertension"),
    category("I11.0", "Hypertensive heart disease with heart failure"),
    category("I50.9", "Heart failure, unspecified"),
    category("J18.9", "Pneumonia, unspecified organism"),
    category("J44.0", "COPD with acute lower respiratory infection", codeAlso="the infection"),
    category("N39.0", "Urinary tract infection, site not specified"),
    category("R50.9", "Fever, unspecified"),
    category("R65.20", "Severe sepsis", codeFirst="underlying infection (N39.0)"),
    code(
        "S80", "Superficial injury of knee", ENCOUNTERS, code("S80.01", "Contusion of right knee")
    ),
    code("W19", "Unspecified fall", ENCOUNTERS),
    category("Z00.00", "Encounter for general adult medical examination"),
    category("Z87.891", "Personal history of nicotine dependence"),
)


def clinic_project(folder, *documents):
    tabular = folder.with_name(f"{folder.name}-tabular.xml")
    tabular.write_text(
        "<ICD10CM.tabular><chapter><name>1</name><desc>Diseases (A00-Z99)</desc>"
        f'<section id="A00-Z98"><desc>Some diseases (A00-Z98)</desc>{"".join(CODES)}</section>'
        "</chapter></ICD10CM.tabular>"
    )
    project = Project.create(folder, [tabular])
    project.add(*documents)
    return project
