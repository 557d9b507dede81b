"""A small thesaurus in three languages, and a stand-in for the multilingual encoder."""

from tests.models.small_transformer import build_transformer

NAMES = {
    "beet": ("sugar beet", "Zuckerrübe", "betterave sucrière"),
    "fishing": ("fishing quota", "Fangquote", "quota de pêche"),
    "wine": ("wine", "Wein", "vin"),
    "harbour": ("harbour", "Hafen", "port"),
    "subsidy": ("subsidy", "Beihilfe", "subvention"),
    "rural": ("rural development", "ländliche Entwicklung", "développement rural"),
}
SYNONYMS = {"subsidy": {"de": ["Zuschuss"], "fr": ["aide financière"]}}


def thesaurus(language="en", translated=True):
    """As it is read for a project of that language."""
    concepts = []
    for concept, labels in NAMES.items():
        named, synonyms = (
            dict(zip(("en", "de", "fr"), labels, strict=True)),
            SYNONYMS.get(concept, {}),
        )
        record = {"id": concept, "label": named.pop(language), "parents": []}
        others = {code: names for code, names in synonyms.items() if code != language}
        record |= {"translations": named, "translated_alt_labels": others} if translated else {}
        concepts.append(record | {"alt_labels": synonyms.get(language, [])})
    return concepts


def stand_in_encoder(folder):
    """It knows a few words in English and German, and takes all others for one."""
    pairs = {"hafen": "harbour", "wein": "wine", "schiffe": "ships", "kran": "crane"}
    return build_transformer(folder, [*pairs.values(), "subsidy", "beihilfe"], pairs)
