// What is on view for one document. Lists are replaced and never changed, so a copy can undo.
const FEWEST_LISTED = 3;

const isIn = (cards, card) => cards.some(({ id }) => id === card?.id);

class Sheet {
  suggestions = [];
  labels = [];
  rejected = [];
  warnings = [];
  principal = null;
  hold = null;
  done = false;
  focus = undefined;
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
    const fresh = new Map(reply.suggestions.map((card) => [card.id, card]));
    const decided = [...reply.labels, ...reply.rejected];
    const kept = this.suggestions.slice(0, place + 1).filter((card) => !isIn(decided, card));
    const rest = reply.suggestions.filter((card) => !isIn(kept, card));
    this.suggestions = [...kept.map((card) => fresh.get(card.id) ?? card), ...rest];
    for (const part of ["labels", "rejected", "warnings", "principal", "hold", "done", "cutOff"]) this[part] = reply[part];
    if (afresh || !this.focused) this.focus = this.suggestions[0]?.id;
  }

  // Take cards out of their lists. The focus goes on to the next suggestion, never into the labels.
  take(...cards) {
    const stays = (card) => !cards.some((taken) => taken?.id === card.id);
    const place = Math.max(this.suggestions.findIndex((card) => card.id === this.focus), 0);
    if (this.focused && !stays(this.focused)) {
      const near = [...this.listed.slice(place), ...this.listed.slice(0, place).reverse(), ...this.suggestions];
      this.focus = near.find(stays)?.id;
    }
    for (const list of ["suggestions", "labels", "rejected"]) this[list] = this[list].filter(stays);
  }

  // What the log records about a concept. A row without a score is not the engine's suggestion.
  about(card) {
    const scored = this.suggestions.filter(({ score }) => score !== undefined);
    const place = scored.findIndex(({ id }) => id === card.id);
    if (place < 0) return { concept: card.id };
    return { concept: card.id, score: scored[place].score, rank: place + 1 };
  }
}
