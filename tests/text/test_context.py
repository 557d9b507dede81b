import re

import pytest

from lmtc_assist.text.context import LONGEST_SCOPE, scopes, sides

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
        "İİİİİİİİ no [negated:flu], [:gout].",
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
        "[:Dolor] desde hace dos años.",
    ],
    "fr": ["Pas de [negated:fièvre] mais une [:toux]. Sa mère a eu un [family:cancer]."],
    "de": ["Kein [negated:Fieber], aber [:Husten]. V.a. [hedged:Pneumonie]."],
    "it": ["Senza [negated:febbre] ma con [:tosse]. Pregresso [historical:ictus]."],
    "pt-BR": ["Nega [negated:febre], mas tem [:tosse]. Suspeita de [hedged:dengue]."],
    "nl": ["Geen [negated:koorts] maar [:hoest]. [hedged:Embolie] niet uitgesloten."],
    "fi": ["No [:kuume]."],
}
MARKED = re.compile(r"\[([a-z ]*):([^]]*)]")


@pytest.mark.parametrize(
    ("language", "marked"), [(language, case) for language in CASES for case in CASES[language]]
)
def test_what_each_cue_governs(language, marked):
    found = scopes(MARKED.sub(r"\2", marked), language)
    for match in MARKED.finditer(marked):
        start = len(MARKED.sub(r"\2", marked[: match.start()]))
        end = start + len(match[2])
        kinds = {scope.kind for scope in found if scope.start < end and start < scope.end}
        assert kinds == set(match[1].split()), match[2]


def test_scopes_stay_short_in_a_text_with_no_punctuation():
    found = scopes("history of mother " + "word " * 5_000 + "negative", "en")
    assert len(found) == 2
    assert all(0 < scope.end - scope.start <= LONGEST_SCOPE for scope in found)


def test_sides_are_told_from_the_words_other_senses():
    text = "She left with a left cast, the right to work and bilateral bruises."
    assert [(s.kind, s.start) for s in sides(text, "en")] == [("left", 16), ("bilateral", 49)]
