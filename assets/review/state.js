// What is on view for one document. Lists are replaced and never changed, so a copy can undo.
const FEWEST_LISTED = 3;

const isIn = (cards, card) => cards.some(({ id }) => id === card?.id);

class DocumentState {
  suggestions = [];
  labels = [];
  rejected = [];
  marks = new Marks();
  warnings = [];
  principal = null;
  hold = null;
  done = false;
  focus = undefined; // Null after a label is removed, so that a second X finds nothing to act on.
  proposed = null; // A label just added by search, whose likeliest passage is on view.
  source = {}; // The model and engine that ranked the list.
  cutOff = 0;
  unfolded = false;

  // The suggestions down to the cut-off, and always down to the focus.
  get listed() {
    if (this.unfolded) return this.suggestions;
    const wanted = (card) => card.reason || card.id === this.focus || card.score >= this.cutOff;
    return this.suggestions.slice(0, Math.max(FEWEST_LISTED, this.suggestions.findLastIndex(wanted) + 1));
  }

  get focused() {
    return [...this.suggestions, ...this.labels].find((card) => card.id === this.focus);
  }

  get unconfirmed() {
    return this.suggestions.filter((card) => card.reason === "machine");
  }

  get unresolved() {
    return this.warnings.filter((warning) => !warning.reason);
  }

  // Re-ranking never moves the focused suggestion, or those above it, unless `afresh`.
  adopt(reply, afresh) {
    const place = afresh || reply.blind ? -1 : this.suggestions.findIndex((card) => card.id === this.focus);
    this.source = { model: reply.model, engine: reply.engine };
    const fresh = new Map(reply.suggestions.map((card) => [card.id, { ...card, source: this.source }]));
    const decided = [...reply.labels, ...reply.rejected];
    // The audit reports on finished documents only, and its findings are decided after Reopen.
    const doubted = (card) => card.reason === "missing" && !reply.done;
    const kept = this.suggestions.filter((card, n) => (n <= place || doubted(card)) && !isIn(decided, card));
    const rest = [...fresh.values()].filter((card) => !isIn(kept, card));
    this.suggestions = [...kept.map((card) => (doubted(card) ? card : (fresh.get(card.id) ?? card))), ...rest];
    if (isIn(this.labels, this.focused) && !isIn(reply.labels, this.focused)) this.focus = null;
    for (const part of ["labels", "rejected", "warnings", "principal", "hold", "done", "cutOff"]) this[part] = reply[part];
    this.marks = Marks.from(reply);
    if (afresh || (!this.focused && this.focus !== null)) this.focus = this.suggestions[0]?.id;
  }

  // Take cards out of their lists. The focus goes on to the next suggestion, never into the labels.
  take(...cards) {
    const stays = (card) => !cards.some((taken) => taken?.id === card.id);
    const place = Math.max(this.suggestions.findIndex((card) => card.id === this.focus), 0);
    if (this.focus === null) this.focus = this.suggestions.find(stays)?.id;
    else if (this.focused && !stays(this.focused)) {
      const near = [...this.listed.slice(place), ...this.listed.slice(0, place).reverse(), ...this.suggestions];
      this.focus = isIn(this.labels, this.focused) ? null : near.find(stays)?.id;
    }
    for (const list of ["suggestions", "labels", "rejected"]) this[list] = this[list].filter(stays);
  }

  // What the log records about a concept. A row without a score is not the engine's suggestion.
  about(card) {
    const place = this.listed.findIndex(({ id }) => id === card.id);
    if (place < 0) return { concept: card.id };
    const { score, source } = this.listed[place];
    // A row with no score, such as a machine's label, is not one of the ranking's.
    const above = this.listed.slice(0, place).filter((row) => row.score !== undefined);
    return { concept: card.id, score, rank: score === undefined ? undefined : above.length + 1, ...source };
  }
}
