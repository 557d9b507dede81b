"""The phrases that tell how a text speaks of something, by language and role.

Each value is a list of lower-case regular expressions, parted by "; ". Where several match at one
place, a pseudo-cue wins, and then the one with the most words. The roles:

- `pseudo` looks like a cue and is none.
- `negated`, `hedged`, `historical` and `family` govern what follows them; with `<` in front, what
  precedes them; and with `<>`, both.
- `negated list` also governs a list that follows, however its items are joined.
- `end` closes every scope, `clause` all but a relative's, and `with` one that looks back.
- `and` and `or` join the items of a list. A plain denial goes on through `or` only.
- `left`, `right` and `bilateral` are single words, and `no side` holds their other senses.
"""

_EN_RELATIVE = (
    "(?:mother|father|sister|brother|sibling|aunt|uncle|cousin|niece|nephew|son|daughter"
    "|grand(?:mother|father|parent)|wife|husband)s?"
)
_ES_RELATIVE = "(?:madre|padres?|herman[oa]s?|abuel[oa]s?|t[ií][oa]s?|sobrin[oa]s?|marido|esposa)"

CUES: dict[str, dict[str, str]] = {
    "en": {
        "pseudo": r"no\.? ?(?:[a-z] )?\d+; no (?:significant |interval |further )?"
        "(?:increase|decrease|change|improvement|response|relief)s?; "
        "not (?:only|necessarily|improv(?:e|ed|ing)|respond(?:ing)?|relieved|controlled|change); "
        "(?:medical |personal |family )?history of interest; free of (?:charge|duty|customs); "
        "not (?:otherwise|elsewhere|yet|to|exceed(?:ing)?|appl(?:y|icable)|in accordance); "
        "not? (?:later|more|less|earlier) than; "
        "(?:shall|should|must|may|need|will|whether or) not; "
        "without (?:difficulty|improvement|relief|prejudice|delay|incident); "
        "(?:gram|triple|coagulase|receptor|rh|her2|false)[ -]negative; "
        "negative (?:pressure|effects?|impact|opinion); (?:as|if|where|when|whenever) possible; "
        "(?:possible|likely|unlikely) (?:to|for); excluded from; "
        r"(?:hour|day|week|month|year)s?'? history; (?:\d+|one|two|three|four|five|six|ten)-"
        "(?:hour|day|week|month|year) history; history (?:of present|and physical|taking); "
        f"(?:by|with|to|per) (?:his |her |the )?{_EN_RELATIVE}; "
        f"{_EN_RELATIVE} (?:reports?|reported|states?|stated|says|said|noticed|brought|of)",
        "negated": "no; not; nor; neither; without; never; cannot; [a-z]{2,5}n['’]t; no longer",
        "negated list": "den(?:y|ies|ied|ying); absence of; negative for; free of; "
        "(?:no|without) (?:evidence|signs?|symptoms?) of; ruled out for; rul(?:es|ing) out; "
        "(?:is|are|was|were) negative for",
        "<negated": "(?:is|are|was|were|been) (?:negative|absent|excluded|denied|ruled out); "
        "(?:is|are|was|were) not (?:seen|present|found|detected|identified|observed|noted)",
        "<>negated": "negative; ruled out",
        "hedged": "possible; possibly; probable; probably; likely; presumed; presumptive; "
        "suspected; suspect; questionable; suspicio(?:n|us) (?:of|for); concern(?:ing)? for; "
        "suggestive of; suggest(?:s|ing); (?:compatible|consistent) with; rule out; r/o; "
        "(?:may|might|could) (?:represent|reflect|indicate); differential diagnos[ie]s; "
        "(?:cannot|can not|could not|unable to) (?:rule out|exclude); evaluate for",
        "<hedged": "(?:cannot|can not|could not|to|should|must) be (?:ruled out|excluded); "
        "not (?:been |yet )?(?:ruled out|excluded); unlikely; "
        "(?:is|are|was|were) (?:suspected|possible|probable|likely)",
        "historical": "history of; h/o; hx of; (?:past|medical|surgical|personal) history; pmh; "
        "status post; s/p; former; previous episodes? of; previously (?:diagnosed|treated|had)",
        "<historical": "years (?:ago|earlier|previously); in the past; in childhood; as a child",
        "family": f"family (?:history|hx); fhx; {_EN_RELATIVE}",
        "<family": f"in (?:his|her|their|the|a) (?:maternal |paternal )?{_EN_RELATIVE}; "
        "in (?:his|her|the) family",
        "end": "but; however; although; though; except; apart from; aside from; whereas; "
        "presents; presented; presenting; complains; complained; admitted; now; currently; today; "
        "consult(?:s|ed); came; attend(?:s|ed); referred (?:to|for); (?:the|this|our) patient",
        "clause": "who; which; because; due to; secondary to; since; so; while; when; despite; "
        "he; she; positive; (?:and|,) (?:with|has|had|is|was); reports; showed; revealed",
        "with": "with",
        "and": "and",
        "or": "or",
        "left": "left",
        "right": "right",
        "bilateral": "bilateral; bilaterally; both",
        "no side": "(?:he|she|patient|was|were|been) left; (?:all|the) right (?:to|of); right away",
    },
    "es": {
        "pseudo": r"no (?:s[oó]lo|solamente|obstante|hodgkin\w*|esteroide\w+|insulin\w+); "
        r"no (?:mejor\w+|ced\w+|respond\w+|remit\w+|controlad\w+|especificad\w+); no\.? ?\d+; "
        "sin (?:cambios|mejor[ií]a|respuesta|[eé]xito|perjuicio|demora|dificultad|incidencias); "
        "(?:gram|coagulasa|triple|rh|falsos?)[ -]?negativ[oa]s?; presi[oó]n negativa; "
        "c[eé]lulas? madre; dura madre; (?:fue|es|sea|era|siendo|lo|antes) posible; "
        r"se neg[oó]; desde hace; de hace; antecedentes (?:\w+ ){0,3}?(?:de|sin) inter[eé]s; "
        f"(?:por|con|a|seg[uú]n) (?:su|sus|la|el|los) {_ES_RELATIVE}; "
        f"{_ES_RELATIVE} (?:refieren?|refer[ií]an?|notan?|observan?|consultan?|de)",
        "negated": "no; ni; sin; nunca; tampoco; ning[uú]n; ninguna",
        "negated list": "niega; negaba; neg[oó]; ausencia de; libres? de; negatividad (?:para|de); "
        "negativ[oa]s? para; descart(?:a|an|[oó]|aron|aba|aban|ando|[aá]ndose)",
        "<negated": "negativ[oa]s?; descartad[oa]s?; ausentes?",
        "hedged": "posibles?; posiblemente; probables?; probablemente; presunt[oa]; dudos[oa]s?; "
        "sospech(?:a|[oó]|ar|aba|ando|[aá]ndose)(?: que)?; sospechos[oa]s? de; posibilidad de; "
        "(?:sugestiv[oa]|sugerente)s? de; sug(?:iere|er[ií]a)n?; compatibles? con; descartar; "
        r"no (?:se )?(?:p\w+ )?(?:se )?descart\w+; sin (?:poder(?:se)? )?descartar(?:se)?; "
        "diagn[oó]sticos? (?:diferencial(?:es)?|de presunci[oó]n)",
        "<hedged": r"no (?:puede|pudo) ser descartad[oa]",
        "historical": "antecedentes?; historia (?:previa )?de; ex; (?:intervenid|operad)[oa] de",
        "<>historical": r"hac(?:e|[ií]a) (?:\w+ ){1,3}años; años (?:antes|atr[aá]s); "
        "en (?:la|su) (?:infancia|juventud)",
        "family": f"antecedentes? familiar(?:es)?; historia familiar; {_ES_RELATIVE}",
        "<family": f"en (?:su|sus|la|el|una?) {_ES_RELATIVE}; en (?:la|su) familia",
        "end": "pero; aunque; sin embargo; sino; salvo; excepto; a excepci[oó]n; actualmente; "
        "acud(?:e|i[oó]); consult(?:a|[oó]) por; ingres(?:a|[oó]); remitid[oa]; derivad[oa]; "
        "que (?:present(?:a|[oó]|aba)|refiere|consult[aoó]|comienza|sufre); (?:el|la) paciente",
        "clause": "que; porque; debido; por lo; mientras; cuando; tras; a pesar; (?:y|,) con; "
        "(?:y|,) se; positiv[oa]s?; positividad; siendo",
        "with": "con",
        "and": "y; e",
        "or": "o; u",
        "left": "izquierd[oa]s?; izd[oa]; izq",
        "right": "derech[oa]s?; dch[oa]",
        "bilateral": "bilateral(?:es|mente)?; amb[oa]s",
        "no side": "(?:el|del|los) derechos?",
    },
    "fr": {
        "pseudo": r"pas (?:seulement|d['’]am[ée]lioration); sans (?:pr[ée]judice|d[ée]lai|doute); "
        "gram[ -]n[ée]gatifs?; (?:que|si) possible; (?:soci[ée]t[ée]|cellule)s? m[èe]res?",
        "negated": "pas; ni; sans; aucune?; jamais",
        "negated list": "absence d[e'’]?; nie; n[ée]gati(?:f|ve)s? pour",
        "<negated": "n[ée]gati(?:f|ve)s?; absente?s?; exclue?s?; [ée]cart[ée]e?s?",
        "hedged": "possible; probable; probablement; suspicion; suspect[ée]e?; [ée]voquant; "
        "compatible avec",
        "<hedged": "(?:pas|ne peut [êe]tre|pas [êe]tre) exclue?s?",
        "historical": "ant[ée]c[ée]dents?; atcd",
        "<>historical": r"il y a \w+ ans; dans l['’]enfance",
        "family": "ant[ée]c[ée]dents? familia(?:l|ux); m[èe]re; p[èe]re; fr[èe]re; s(?:œ|oe)ur; "
        "oncle; tante",
        "<family": "chez (?:sa|son|la|le) (?:m[èe]re|p[èe]re|fr[èe]re|s(?:œ|oe)ur)",
        "end": "mais; cependant; toutefois; sauf; consulte; admise?; actuellement",
        "clause": "qui; car; parce; (?:et|,) avec",
        "with": "avec",
        "and": "et",
        "or": "ou",
        "left": "gauches?",
        "right": "droite?s?",
        "bilateral": "bilat[ée]ra(?:le?s?|ux)",
        "no side": "(?:le|du|les|des) droits?",
    },
    "de": {
        "pseudo": "nicht (?:nur|näher); keine (?:besserung|änderung|zunahme); gram[ -]negativ",
        "negated": "kein(?:e[mnrs]?)?; nicht; ohne; weder; nie",
        "negated list": "ausschluss; kein(?:en)? (?:hinweis|anhalt)",
        "<negated": "negativ; ausgeschlossen; verneint; nicht nachweisbar",
        "hedged": r"verdacht auf; v\. ?a\.?; mögliche[mnrs]?; wahrscheinlich; fragliche?[mnrs]?; "
        "vereinbar mit; zum ausschluss",
        "<hedged": "nicht (?:sicher )?(?:ausgeschlossen|auszuschließen)",
        "historical": r"zustand nach; z\. ?n\.?; anamnestisch; frühere[mnrs]?",
        "<>historical": r"vor \w+ jahren; in der (?:vorgeschichte|kindheit)",
        "family": "familienanamnese; (?:groß)?(?:mutter|vater); bruder; schwester; onkel; tante",
        "end": "aber; jedoch; sondern; außer; obwohl; aktuell; jetzt",
        "clause": "weil; wegen",
        "with": "mit",
        "and": "und",
        "or": "oder; noch",
        "left": "links; linke[mnrs]?; linksseitige?[mnrs]?",
        "right": "rechts; rechte[mnrs]?; rechtsseitige?[mnrs]?",
        "bilateral": "beidseits; beidseitige?[mnrs]?; beider?; bilaterale?[mnrs]?",
    },
    "it": {
        "pseudo": "non (?:solo|hodgkin); gram[ -]negativ[aeio]; cellul[ae] madr[ei]",
        "negated": "non; né; senza; nessun[oa]?; mai",
        "negated list": "nega; assenza di; negativ[aeio] per",
        "<negated": "negativ[aeio]; esclus[aeio]; assent[ei]",
        "hedged": "possibile; probabile; sospett[oa]; compatibile con; "
        "non si (?:può )?esclud(?:e|ere)",
        "historical": "storia di; pregress[aeio]; in anamnesi",
        "<>historical": "anni fa",
        "family": "familiarità; anamnesi familiare; madre; padre; fratello; sorella; nonn[oa]",
        "end": "ma; però; tuttavia; tranne; attualmente",
        "clause": "che; perché; (?:e|,) con",
        "with": "con",
        "and": "e; ed",
        "or": "o",
        "left": "sinistr[aeio]",
        "right": "destr[aeio]",
        "bilateral": "bilateral[ei]; entramb[ei]",
    },
    "pt": {
        "pseudo": "não (?:só|apenas|hodgkin); sem (?:melhora|prejuízo); gram[ -]negativ[oa]s?",
        "negated": "não; nem; sem; nunca; nenhuma?",
        "negated list": "nega; negou; ausência de; negativ[oa]s? para",
        "<negated": "negativ[oa]s?; descartad[oa]s?; ausentes?",
        "hedged": "possível; provável; suspeita de; sugestiv[oa] de; compatível com; "
        "não se (?:pode )?(?:descartar?|exclui|excluir)",
        "historical": "antecedentes?; hist[óo]ri(?:a|co) de",
        "family": "hist[óo]ri(?:a|co) familiar; antecedentes familiares; mãe; pai; irmão?; av[óô]",
        "end": "mas; porém; contudo; exceto; atualmente",
        "clause": "que; porque; (?:e|,) com",
        "with": "com",
        "and": "e",
        "or": "ou",
        "left": "esquerd[oa]s?",
        "right": "direit[oa]s?",
        "bilateral": "bilatera(?:l|is); amb[oa]s",
        "no side": "(?:o|do|os) direitos?",
    },
    "nl": {
        "pseudo": "niet alleen; geen (?:verbetering|toename|verandering); gram[ -]negatief",
        "negated": "geen; niet; zonder; noch; nooit",
        "negated list": "ontkent; negatief voor; geen aanwijzingen voor",
        "<negated": "negatief; uitgesloten; afwezig",
        "hedged": "mogelijke?; waarschijnlijke?; verdenking; verdacht voor; passend bij",
        "<hedged": "niet (?:worden )?(?:uitgesloten|uit te sluiten)",
        "historical": "voorgeschiedenis; status na; doorgemaakte?",
        "<>historical": "jaar geleden; in de voorgeschiedenis",
        "family": "familieanamnese; (?:groot)?(?:moeder|vader); broer; zus",
        "end": "maar; echter; behalve; hoewel; nu",
        "clause": "omdat; wel",
        "with": "met",
        "and": "en",
        "or": "of",
        "left": r"links; linker\w*",
        "right": r"rechts; rechter\w+",
        "bilateral": "beiderzijds; bilateraa?le?; beide",
    },
}
