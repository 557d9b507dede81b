"""Notes in shorthand, read with the starter lexicon and no finished document."""

import json
from collections import Counter

import pytest

from lmtc_assist.documents import Document, Mark
from lmtc_assist.resources import BASE
from lmtc_assist.suggest.engine import Request, Suggester
from lmtc_assist.suggest.index import CorpusIndex
from lmtc_assist.systems.icd10cm.lexicon import starter
from lmtc_assist.systems.icd10cm.system import Icd10cm
from lmtc_assist.taxonomy import Concept, Taxonomy

LIKELY = 0.25


def suggest(index, text, **request):
    return Suggester(index).suggest([Document("note", text)], Request(20, **request))[0]


def likely(index, text):
    return {s.id for s in suggest(index, text) if s.score >= LIKELY}


def test_every_code_is_billable_and_listed_once(icd):
    lines = (file.read_text("utf-8").splitlines() for file in starter.CODE_FILES)
    codes = Counter(line.split("\t")[0] for own in lines for line in own if line[:1] not in "#")
    assert [code for code, count in codes.items() if count > 1] == []
    assert [c for c in codes if c not in icd.taxonomy or not icd.taxonomy[c].billable] == []
    entries = starter.entries().values()
    assert {entry.kind for entry in entries} == set(starter.KINDS)
    assert {entry.tier for entry in entries} == {1, 2, 3}
    assert len({icd.taxonomy.path(code)[0] for code in codes}) == 22
    assert len(codes) >= 1_500
    wordings = [wording for entry in entries for wording in entry.wordings]
    assert [w for w in wordings if set(w) & set("{|}") or icd.lexicon("en").same(w, "")] == []


def test_a_code_that_the_release_lacks_is_passed_over(icd):
    older = Taxonomy(c for c in icd.taxonomy if c.id.startswith(("chapter", "I1", "N18.4")))
    found = [code for code, *_ in Icd10cm(older).lexicon("en").search("hypertension")]
    assert found[0] == "I10"
    assert all(code in older for code in found)


def test_an_older_release_has_the_wordings_of_a_code_that_was_split():
    older = Taxonomy(
        [Concept("N18", "CKD", billable=False), Concept("N18.3", "Stage 3", billable=True)]
    )
    assert [code for code, *_ in Icd10cm(older).lexicon("en").search("CKD 3b")] == ["N18.3"]


def test_a_list_with_no_hierarchy_is_read():
    titles = {"I50": "Heart failure", "I50.9": "Unspecified", "I50.810": "Right heart failure"}
    flat = Taxonomy(Concept(code, title, billable="." in code) for code, title in titles.items())
    assert "I50.810" in likely(CorpusIndex(flat, "en"), "Right heart failure. CHF exacerbation.")


def test_other_languages_have_no_lexicon(icd):
    assert icd.lexicon("es") is None
    assert icd.lexicon("en-GB") is icd.lexicon("en")


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        # Abbreviations, in any letter case.
        ("HTN, GERD, OSA", "I10 K21.9 G47.33"),
        ("pt w htn and hld", "I10 E78.5"),
        ("PT WITH CHF AND AFIB.", "I50.9 I48.91"),
        ("T2DM with diabetic CKD", "E11.22 N18.9"),
        ("CKD3b", "N18.32"),
        ("CKD stage IV", "N18.4"),
        ("C diff colitis", "A04.72"),
        # An ambiguous one, by its context and its case.
        ("PMH: RA", "M06.9"),
        ("Sat 97% on RA.", ""),
        ("CTA shows acute PE, started heparin gtt.", "I26.99"),
        ("PE: alert, in NAD.", ""),
        ("Rheumatic MS, mean gradient 8 on echo.", "I05.0"),
        ("Ms. Doe has all her teeth, as expected.", ""),
        ("Assessment:\nFollow up with PCP or return to the ED.", ""),
        # The longest wording takes the words, but not from the next item of a list.
        ("Pulmonary hypertension", "I27.20"),
        ("Hypertension, pulmonary embolism", "I10 I26.99"),
        ("HTN/HLD/DM2/CAD", "I10 E78.5 E11.9 I25.10"),
        ("MDD, recurrent, moderate", "F33.1"),
        ("Tonsils are normal. Sinus rhythm.", ""),
        # A number is a stage or a type only where it stands as one.
        ("CKD, stage 3.", "N18.30"),
        ("CKD, stage 3 ulcer.", "N18.9"),
        ("CKD stage 3, now stage 4", "N18.4"),
        ("Diabetes for 1 year", "E11.9"),
        ("Problems:\n1. Diabetes\n2. Gout", "E11.9 M10.9"),
        ("Anemia 2/2 iron deficiency", "D50.9"),
        # The default, unless more is stated there or elsewhere.
        ("Heart failure", "I50.9"),
        ("Known CHF.\nAssessment: acute on chronic HFrEF", "I50.23"),
        ("Known T1DM. Admitted in DKA.", "E10.10"),
        ("R knee is swollen.\nDx: knee OA", "M17.11"),
        ("b/l knee OA", "M17.0"),
        ("Right knee OA and left hip OA", "M17.11 M16.12"),
        # Combinations replace their parts.
        ("Problems:\nHTN\nChronic systolic CHF\nCKD 4", "I13.0 I50.22 N18.4"),
        ("Problems:\nT2DM\nCKD 3a", "E11.22 N18.31"),
        ("HTN. No CHF.", "I10"),
        # History, status and family.
        ("FAMILY HISTORY\nLung cancer", "Z80.1"),
        ("FH - colon cancer", "Z80.0"),
        ("Her husband has lung cancer.", ""),
        ("PMH: breast cancer, asthma, DVT", "Z85.3 J45.909 Z86.718"),
        ("h/o depression", "F32.A"),
        ("s/p CABG", "Z95.1"),
        ("Former smoker with pneumonia", "Z87.891 J18.9"),
        ("PMH: lung cancer\nAssessment: lung cancer, on chemo", "C34.90"),
        ("Daughter is at bedside, pt has a UTI.", "N39.0"),
        ("Colon cancer, resected, currently NED", "Z85.038"),
        ("H/o MI, now here with NSTEMI.", "I25.2 I21.4"),
        # Drugs and allergies.
        ("Meds: Eliquis 5 BID, Lantus", "Z79.01 Z79.4"),
        ("Meds: none. Stopped warfarin.", ""),
        ("Allergies: PCN (hives)", "Z88.0"),
        ("Plan: DVT prophylaxis.", ""),
        # Seventh characters.
        ("Dx: L ankle sprain", "S93.402A"),
        ("Follow-up visit.\nDx: L ankle sprain, healing well", "S93.402D"),
        ("Dx: sequela of L ankle sprain", "S93.402S"),
        # Numbers that have codes.
        ("Dx: obesity class 1. BMI 32.4", "E66.811 Z68.32"),
        ("Vitals: BMI 23.0", ""),
        ("G2P1 at 30w2d.\nDx: gestational hypertension", "O13.3 Z3A.30"),
        ("Newborn, DOL 2. Preterm at 35 4/7, BW 2310 g.", "P07.38 P07.18"),
        ("55 yo G3P3. HTN. Recheck at 6 weeks.", "I10"),
        ("70 yo with a 3 day old rash and sepsis. Dx: sepsis", "A41.9"),
        ("Dx: obesity. Goal BMI 25. BMI 38.", "E66.9 Z68.38"),
        ("12 yo. Dx: obesity, BMI 31.", "E66.9"),
        ("Dx: R distal radius fracture, subsequent encounter", "S52.501D"),
        ("Dx: L ankle sprain. Return for recheck in 1 week.", "S93.402A"),
        # A denial or a relative hides nothing else.
        ("PMH: T2DM without complications, HTN, GERD.", "E11.9 I10 K21.9"),
        ("PMH: CAD, no stents, HTN, GERD", "I25.10 I10 K21.9"),
        ("CT without contrast shows acute appendicitis.", "K35.80"),
        ("Never smoker with COPD. No meds for HTN.", "J44.9 I10"),
        ("Denies chest pain, HTN well controlled.", "I10"),
        ("DENIES CHEST PAIN, HAS DIABETES. Will see in clinic in two weeks as planned.", "E11.9"),
        ("Return for follow up of diabetes.", "E11.9"),
        ("Culture negative sepsis.", "A41.9"),
        ("Mom brings him in for asthma.", "J45.909"),
        ("Daughter is his caregiver, he has gout.", "M10.9"),
        ("ASSESSMENT:\nGout\nFamily history: colon cancer\n2. Hypertension", "M10.9 Z80.0 I10"),
        ("ASSESSMENT:\n1. Allergy - none\n2. Asthma\n- Family - updated\nGout", "J45.909 M10.9"),
        ("Family History\nNoncontributory\nClinical Summary\nPneumonia", "J18.9"),
        ("FH: neg. Pneumonia. AKI.", "J18.9 N17.9"),
        ("FH: DM  A/P: pneumonia", "Z83.3 J18.9"),
        # Nor is a relative's disease, or another part's side, the patient's.
        ("FAMILY HISTORY:\nLUNG CANCER\nCOLON CANCER\nASSESSMENT:\nGOUT", "Z80.1 Z80.0 M10.9"),
        ("Family History:\nMother:\n  breast cancer", "Z80.3"),
        ("Colon cancer (father). Breast cancer - mother.", "Z80.0 Z80.3"),
        ("Maternal history of breast cancer.", "Z80.3"),
        ("Left arm IV placed. Knee osteoarthritis.", "M17.9"),
        ("RLL is clear. Dx: lower extremity DVT", "I82.409"),
        ("Pulmonary hypertension and CKD 3.", "I27.20 N18.30"),
        ("CKD 3, progressed to CKD 4.", "N18.4"),
        ("Hx of lung cancer, currently on chemotherapy.", "C34.90"),
        ("s/p CABG and pneumonia", "Z95.1 J18.9"),
        # Denials.
        ("Pneumonia was considered but ruled out. Asthma (no). [ ] Diabetes", ""),
        ("Denies:\n- chest pain\n- syncope", ""),
        ("No chest pain, shortness of breath. Does not have gout, HTN.", ""),
        ("No fever, chills, cough. Neg for DVT. (-) nausea", ""),
        ("Pneumonia is unlikely. Monitor for sepsis. ST depression in V5.", ""),
        ("Dx: cirrhosis. No HE.", "K74.60"),
        ("Dx: migraine w/o aura", "G43.009"),
    ],
)
def test_the_likely_codes_of_a_note(icd_index, text, codes):
    assert likely(icd_index, text) == set(codes.split())


def test_the_diagnoses_weigh_most(icd_index):
    text = "HPI: cough and gout.\n\nPMH: asthma\n\nFINAL DIAGNOSES\nPneumonia\nHypothyroidism"
    ranked = [s.id for s in suggest(icd_index, text)]
    assert set(ranked[:2]) == {"J18.9", "E03.9"}
    assert ranked.index("J45.909") < ranked.index("R05.9")


def test_the_evidence_is_the_abbreviation_as_written(icd_index):
    document = Document("note", "Seen today.\nH/o  HTN, stable.")
    ((first, *_),) = Suggester(icd_index).suggest([document], Request())
    (mention,) = first.evidence.mentions
    assert (first.id, mention.source, mention.term) == ("I10", "lexicon", "hypertension")
    assert [span.of(document) for span in mention.spans] == ["HTN"]


def test_what_is_denied_comes_after_the_list_and_says_why(icd_index):
    found = suggest(icd_index, "Gout. No evidence of pneumonia. Mother has asthma.", demoted=30)
    why = {s.id: s.evidence.flags for s in found if s.demoted}
    assert (why["J18.9"], why["J45.909"]) == (("negated",), ("family",))
    affirmed = [s.score for s in found if not s.demoted]
    assert max(s.score for s in found if s.demoted) < min(affirmed)


def test_a_denied_finding_is_listed_however_low_it_scores(icd_index):
    text = "Denies hiccups.\nAssessment: CKD 3, CHF, AFib, COPD, HTN, T2DM, knee OA, low back pain"
    assert "R06.6" in {s.id for s in suggest(icd_index, text, demoted=30) if s.demoted}


def test_a_removed_denial_stays_lowered(icd_index):
    document = Document("note", "HTN. No pneumonia.", wrong_marks=(Mark("J18.9", ((8, 17),)),))
    (found,) = Suggester(icd_index).suggest([document], Request())
    assert [s.id for s in found if s.score >= LIKELY] == ["I10"]


def test_a_relatives_past_is_not_the_patients(icd_index):
    found = suggest(icd_index, "Father had an MI.", demoted=30)
    assert {"I21.9", "I25.2"} & {s.id for s in found} == {"I21.9"}


@pytest.mark.parametrize("text", ["", " \n", "+", "2/2", "non", "x " * 3_000, "pain " * 3_000])
def test_odd_texts_are_read(icd_index, text):
    assert all(0 <= s.score <= 1 for s in suggest(icd_index, text))


def test_most_codes_of_the_fitted_notes_are_in_the_top_ten(icd_index):
    lines = (BASE / "training" / "notes" / "train.jsonl").read_text("utf-8").splitlines()
    right = labels = absent = 0
    for note in map(json.loads, lines):
        listed = {s.id for s in suggest(icd_index, note["text"], evidence=False)[:10]}
        right, labels = right + len(listed & set(note["labels"])), labels + len(note["labels"])
        absent += len(listed & set(note["absent"]))
    assert right >= 0.85 * labels
    assert absent <= 3
