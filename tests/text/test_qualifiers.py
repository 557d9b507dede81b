import re

import pytest

from lmtc_assist.text import AnalyzedText
from lmtc_assist.text.sides import sides

# Each [marked] stretch is governed by the kinds before the colon, and by no others.
CASES = {
    "en": [
        "No evidence of [negated:pneumonia].",
        "Her mother had [family:breast cancer]. She has [:asthma].",
        "[family:Colon cancer] in his father.",
        "No [negated:fever], [negated:cough] or [negated:pain], but [:wheezing].",
        "No [negated:allergies], [:diabetic], [:obese].",
        "Denies [negated:fever], [negated:chills], and [negated:cough].",
        "A man without [negated:allergies] who has [:gout].",
        "An ulcer (without [negated:bleeding]) of the [:stomach].",
        "No sign of\n[negated:pneumonia]\n[:Asthma]",
        "[negated:HIV] and [negated:syphilis] were negative.",
        "Cultures were negative for [negated:fungi].",
        "[:Fever] with negative [negated:cultures].",
        "[negated:Embolism] was ruled out.",
        "[hedged:Pneumonia] cannot be ruled out.",
        "We cannot rule out [hedged:lymphoma].",
        "Probable [hedged:angina].",
        "History of [historical:stroke] and [historical:gout], presents with [:pain].",
        "No family history of [negated family:glaucoma].",
        "[historical:Appendectomy] ten years ago.",
        "No increase in [:pain]. Not only [:fever]. [:Sepsis] by gram-negative [:rods].",
        "A three-day history of [:cough]. Brought by her mother for [:fever].",
        "Regulation (EC) No 1234/2007 on [:milk] shall not apply to [:cheese].",
        "Without prejudice to [:aid], and as soon as possible for [:wine].",
        "No evidence of [negated:E. coli] [negated:sepsis]. [:Asthma].",
        "No evidence of E. Coli or H. pylori [negated:infection], per Dr. Gray.",
        "No [negated:hepatitis] B. [:Asthma] is mild. No [negated:breast ca]. [:Gout].",
        "no [negated:fever]. has [:cough].",
        'She said "No [negated:fever]. [:Cough] only." (No [negated:pain]. [:Gout].)',
        "[negated:Asthma]: No\n[negated:Pneumonia]: none\n[negated:Gout]: denied\n[:Acne]",
        "[negated:asthma]: no\n[:gout]: yes\n[negated:acne]: no",
        "[negated:Asthma]: no [:Hypertension]: yes [negated:Atrial fibrillation]: no",
        "[negated:Asthma]: no [:Atrial fibrillation]: yes",
        "[negated:Asthma]\tNo\n[:Hypertension]\tYes",
        "[negated:Asthma]? No. [:Gout]? Yes. [negated:Acne] - no, [:eczema] - yes",
        "[negated:Fever], [negated:chills] or [negated:cough]: no",
        "[:Gout]: since 2019, [negated:asthma]: no. [:Acne].",
        "[:Asthma]: no [negated:wheezing] today.",
        "[:Culture]: negative for [negated:fungi].",
        "No [negated:fever]\n[:cough]\n[:asthma]",
        "- no [negated:fever]\n- [:cough]",
        "Seen with-\nout [negated:fever].",
        "FAMILY HISTORY\n[family:Lung cancer]\n[family:Gout]\n\n[:Asthma] is mild.",
        "Family history:\n\n- [family:gout]\nASSESSMENT AND PLAN\n[:Asthma]",
        "FHx: [family:gout]. [family:Stroke]. The chest film then showed [:pneumonia].",
        "PMH: [historical:gout]; [historical:acne]\nExam: [:wheezing]",
        "Past medical history:\n[historical:COPD]\n[historical:Gout]\nOther matters:\n[:Acne]",
        "Differential: [hedged:embolism]. Plan: treat the [:asthma].",
        "No [negated:fever], [negated:chills], [negated:N/V]. No [negated:syncope], [negated:CP].",
        "No [negated:fever], [negated:chills], [:gout] stable.",
        "CXR w/o [negated:pneumonia]. [negated:Flu] neg. (-) [negated:nausea] (+) [:cough]",
        "No [negated:HE] or [negated:SBP].",
        "Return if [negated:fever]. Net neg 2 L with [:edema].",
        "Former [historical:smoker] with [:pneumonia]. s/p [historical:CABG], [:angina].",
        "[historical:Stroke] in 2019. Mom has [family:asthma]. Mom reports [:cough].",
        "Lives with wife, who has [family:cancer].",
        "[FH]\n[family:Gout]\n\nPMH - [historical:acne]",
        "Policies to prevent [:floods]. Parents and [:school] choice. Remote [:sensing].",
        "[:Inflation] is unlikely to fall. The return for [:land] rose.",
        "Denies [negated:fever], [negated:belly pain] and [negated:weight loss]. [:Gout].",
        "İİİİİİİİ no [negated:flu], but [:gout].",
    ],
    "es": [
        "Sin signos de [negated:neumonía], pero con [:tos].",
        "No [negated:fiebre], [negated:tos] ni [negated:disnea].",
        "Sin [negated:alergias] y [:diabético].",
        "Varón sin antecedentes de interés que acude por [:dolor].",
        "[:Fiebre] con [negated:hemocultivos] negativos.",
        "Serología de [negated:VIH], [negated:VHB] y [negated:VHC] negativa.",
        "No se puede descartar [hedged:linfoma]. Se descartó [negated:embolia].",
        "Imagen compatible con [hedged:metástasis].",
        "Madre con [family:cáncer de mama].",
        "Antecedentes personales: [historical:asma], [historical:gota]. Tiene [:tos].",
        "Linfoma no Hodgkin [:gástrico], tratado con células madre de [:médula].",
        "[negated:Asma]: no. [:Gota]: sí. Antecedentes familiares:\n[family:diabetes]",
        "[:Dolor] desde hace dos años.",
    ],
    "fr": [
        "Pas de [negated:fièvre] mais une [:toux]. Sa mère a eu un [family:cancer].",
        "Le scanner ne permet pas d'exclure une [hedged:embolie].",
        "On ne peut pas éliminer un [hedged:abcès], et n'exclut pas une [hedged:tumeur].",
        "Une [hedged:embolie] ne peut pas être écartée.",
        "Ante\u0301ce\u0301dent de [historical:goutte]. Sa me\u0300re a un [family:asthme].",
    ],
    "de": ["Kein [negated:Fieber], aber [:Husten]. V.a. [hedged:Pneumonie]."],
    "it": [
        "Non è possibile escludere [hedged:polmonite].",
        "Senza [negated:febbre] ma con [:tosse]. Pregresso [historical:ictus].",
    ],
    "pt-BR": [
        "Não é possível excluir [hedged:dengue].",
        "Nega [negated:febre], mas tem [:tosse]. Suspeita de [hedged:dengue].",
    ],
    "nl": ["Geen [negated:koorts] maar [:hoest]. [hedged:Embolie] niet uitgesloten."],
    "fi": ["No [:kuume]."],
}
MARKED = re.compile(r"\[([a-z ]*):([^]]*)]")


@pytest.mark.parametrize(
    ("language", "marked"), [(language, case) for language in CASES for case in CASES[language]]
)
def test_what_each_cue_governs(language, marked):
    text = AnalyzedText("", MARKED.sub(r"\2", marked), language)
    found = [(scope.kind, text.span(scope.start, scope.end)) for scope in text.scopes]
    for match in MARKED.finditer(marked):
        start = len(MARKED.sub(r"\2", marked[: match.start()]))
        end = start + len(match[2])
        kinds = {kind for kind, span in found if span.start < end and start < span.end}
        assert kinds == set(match[1].split()), match[2]


def test_scopes_stay_short_in_a_text_with_no_punctuation():
    found = AnalyzedText("", "history of mother " + "word " * 5_000 + "negative", "en").scopes
    assert len(found) == 2
    assert all(0 < scope.end - scope.start <= 200 for scope in found)


def test_sides_are_told_from_the_words_other_senses():
    text = "She left with a left cast, the right to work and bilateral bruises."
    assert [(s.role, s.start) for s in sides(text, "en")] == [("left", 16), ("bilateral", 49)]


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("S: cough\nO: clear\nA: URI\nP: rest", "present findings diagnoses plan"),
        ("[HPI]\ncough\n\n[MEDS]\nnone", "present medications"),
        ("IMPRESSION AND PLAN\nGout:\nrest\n\nPE: on heparin\nDispo: home", "diagnoses plan"),
        ("Seen today.\nWOUND CHECK\nclean", "other"),
        ("A\nfirst part\nP\nsecond part", ""),
    ],
)
def test_the_sections_of_a_note(text, kinds):
    assert [section.kind for section in AnalyzedText("", text, "en").sections] == kinds.split()
