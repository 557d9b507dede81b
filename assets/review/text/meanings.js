// The picker's rows for selected words: what they may mean, then the document's labels and suggestions.
const MOST_MEANINGS = 5;

function meaningRows(found, words, { state, mentions }) {
  const own = [...state.labels, ...state.suggestions];
  const mentioned = own.filter((card) => mentions.of(card).some((mention) => !mention.stray && overlap(mention, words)));
  // Among equally close meanings, one that this document has or suggests is the likelier.
  const ownFirst = (cards) => [...cards.filter((card) => isIn(own, card)), ...cards.filter((card) => !isIn(own, card))];
  const [same, inside, loose] = ["same", "inside", "loose"].map((fit) => ownFirst(found.filter((card) => card.fit === fit)));
  const likely = [...same, ...mentioned, ...inside, ...loose.filter((card) => isIn(own, card))];
  const rows = new Map();
  const add = (heading, cards, most = Infinity) => {
    const before = rows.size;
    for (const card of cards) {
      if (!rows.has(card.id) && rows.size - before < most) rows.set(card.id, { ...card, heading: rows.size === before && heading });
    }
  };
  add("They may mean", likely, MOST_MEANINGS);
  add("Attach them to a label", [mentions.subject, ...state.labels].filter((card) => isIn(state.labels, card)));
  add("Suggested for this document", state.listed);
  add("Other concepts like these words", [...likely, ...loose]);
  return [...rows.values()];
}
