// What is on view for one document. Lists are replaced and never changed, so a copy can undo.
const FEWEST_LISTED = 3;

const isIn = (cards, card) => cards.some(({ id }) => id === card?.id);

class DocumentState {
  ranked = [];
  absent = []; // Denied, or said of a relative. They are suggestions only while their group is open.
  absentOpen = false;
  labels = [];
  rejected = [];
  marks = new Marks();
  warnings = [];
  principal = null;
  proposedPrincipal = null;
  hold = null;
  done = false;
  focus = undefined; // Null after a label is removed, so that a second X finds nothing to act on.
  proposed = null; // A label just added by search, whose likeliest passage is on view.
  source = {}; // The model and engine that ranked the list.
  cutOff = 0;
  unfolded = false;

  get suggestions() {
    return this.absentOpen ? [...this.ranked, ...this.absent] : this.ranked;
  }

  // The ranked ones down to the cut-off, and always down to the focus.
  get likely() {
    if (this.unfolded) return this.ranked;
    const wanted = (card) => card.reason || card.id === this.focus || card.score >= this.cutOff;
    return this.ranked.slice(0, Math.max(FEWEST_LISTED, this.ranked.findLastIndex(wanted) + 1));
  }

  get listed() {
    return this.absentOpen ? [...this.likely, ...this.absent] : this.likely;
  }

  // The label that is proposed as the principal one, until one is marked.
  get likelyPrincipal() {
    return this.principal || this.done ? undefined : this.labels.find(({ id }) => id === this.proposedPrincipal);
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
    this.source = { model: reply.model, engine: reply.engine };
    const decided = [...reply.labels, ...reply.rejected];
    // The audit reports on finished documents only, and its findings are decided after Reopen.
    const doubted = (card) => card.reason === "missing" && !reply.done;
    const merged = (old, replied, gone) => {
      const place = afresh || reply.blind ? -1 : old.findIndex((card) => card.id === this.focus);
      const fresh = new Map(replied.map((card) => [card.id, { ...card, source: this.source }]));
      const kept = old.filter((card, n) => (doubted(card) || (n <= place && !isIn(gone, card))) && !isIn(decided, card));
      const rest = [...fresh.values()].filter((card) => !isIn(kept, card));
      return [...kept.map((card) => (doubted(card) ? card : (fresh.get(card.id) ?? card))), ...rest];
    };
    const wasRanked = isIn(this.ranked, this.focused);
    this.ranked = merged(this.ranked, reply.suggestions, reply.absent);
    this.absent = merged(this.absent, reply.absent, this.ranked).filter((card) => !isIn(this.ranked, card));
    if (wasRanked && isIn(this.absent, { id: this.focus })) this.focus = null; // Its last affirmed mention was removed.
    if (isIn(this.labels, this.focused) && !isIn(reply.labels, this.focused)) this.focus = null;
    for (const part of ["labels", "rejected", "warnings", "principal", "proposedPrincipal", "hold", "done", "cutOff"]) this[part] = reply[part];
    this.marks = Marks.from(reply);
    if (afresh || (!this.focused && this.focus !== null)) this.focus = this.ranked[0]?.id;
  }

  // Take cards out of their lists. The focus goes on to the next suggestion, never into the labels.
  // Nor does it go on among the absent, so that no run of keys accepts what the text denies.
  take(...cards) {
    const stays = (card) => !cards.some((taken) => taken?.id === card.id);
    const place = Math.max(this.ranked.findIndex((card) => card.id === this.focus), 0);
    if (this.focus === null) this.focus = this.ranked.find(stays)?.id;
    else if (this.focused && !stays(this.focused)) {
      const near = [...this.likely.slice(place), ...this.likely.slice(0, place).reverse(), ...this.ranked];
      this.focus = isIn(this.ranked, this.focused) ? near.find(stays)?.id : null;
    }
    for (const list of ["ranked", "absent", "labels", "rejected"]) this[list] = this[list].filter(stays);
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
