"""Which system a taxonomy gets, and what that leaves to the concepts that are not its own."""

from lmtc_assist.systems import system_of
from lmtc_assist.taxonomy import Concept, Taxonomy

CATEGORY = Concept("A00", "Scab (of bough) NOS", billable=False)
CODE = Concept("A00.1", "Apple scab", ("A00",), billable=True)
LOCAL = Concept("local-scab", "Scab (orchard)", ("A00",))


def test_a_local_concept_among_icd_codes_is_read_as_in_a_thesaurus():
    system = system_of(Taxonomy([LOCAL, CATEGORY, CODE]))
    assert set(system.actions) == {"principal", "side", "complete", "extension"}
    essential = [term.essential.split() for c in (CATEGORY, LOCAL) for term in system.terms(c)]
    assert essential == [["Scab"], ["Scab", "(orchard)"]]
    assert [system.tags(c) for c in (CATEGORY, CODE, LOCAL)] == [["Not billable"], ["Billable"], []]
    assert system.warnings([LOCAL.id]) == []
    *_, ancestor = system.warnings(["A00", LOCAL.id])
    assert ancestor.message.startswith("“Scab (orchard)” is narrower than A00.")


def test_other_billable_codes_lead_down_but_get_no_icd_checks():
    heading = Concept("250", "Diabetes", billable=False)
    system = system_of(Taxonomy([heading, Concept("250.0", "Mild", ("250",), billable=True)]))
    assert (system.actions, system.is_incomplete(heading)) == ({"complete": "billable"}, True)
    assert system.warnings(["250"]) == []
