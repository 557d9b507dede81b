// Decisions on a document's labels, and on the words that support them.
class Labelling {
  constructor(component) {
    this.component = component;
  }

  get state() {
    return this.component.state;
  }

  // Accept a concept or, if it cannot stand as it is, lead down to one that can.
  // `words` are the curator's own. Without them, a suggestion keeps its evidence.
  choose(card, insteadOf = null, words = null) {
    const { component, state } = this;
    if (component.busy || !component.mayChange()) return;
    if (!leadsDown(card)) return this.accept(card, insteadOf, words);
    const onView = isIn([...state.suggestions, ...state.labels], card);
    component.picker.open(downFrom(card), card, insteadOf ?? (onView ? card : null), words);
  }

  accept(card, insteadOf = null, words = null) {
    const old = insteadOf?.id === card.id ? null : insteadOf;
    if (!old && isIn(this.state.labels, card)) return words && this.mark(card, words);
    const marks = words ? [markOf(card.id, words)] : this.kept(insteadOf ?? card, card.id);
    this.add(card, old, marks, words);
  }

  // A concept from the picker. Its evidence was not on view, so a passage is proposed and not kept.
  acceptFound(card, insteadOf, words) {
    const { state } = this;
    if (words || insteadOf || card.id === state.focus) this.accept(card, insteadOf, words);
    else if (!isIn(state.labels, card)) this.add(state.suggestions.find(({ id }) => id === card.id) ?? card, null, []);
    if (!insteadOf && isIn(state.labels, card) && !state.marks.supporting(card.id).length) state.proposed = card.id;
  }

  add(card, old, marks, words = null) {
    const about = { ...this.state.about(card), instead_of: old?.id, ...this.payload(marks, words) };
    this.component.record(about.score !== undefined && !old ? "accept" : "add", about, (state) => {
      if (old?.id === state.principal) state.principal = card.id;
      const placed = [...state.labels.map((label) => (label.id === old?.id ? card : label)), card];
      const onLabel = old?.id === state.focus && isIn(state.labels, old);
      state.take(card, old);
      if (onLabel) state.focus = card.id;
      state.labels = placed.filter((label, n) => placed.findIndex(({ id }) => id === label.id) === n);
      if (old) state.rejected = [...state.rejected, old];
      state.marks = state.marks.moved(old?.id, card.id).with(marks, true);
    });
    if (words) this.component.mentions.reached.set(card.id, words);
    this.component.layout.showLabel(card);
  }

  reject(card) {
    const { labels, marks } = this.state;
    const shown = isIn(labels, card) ? marks.supporting(card.id).filter(({ suggested }) => suggested) : this.kept(card, card.id);
    this.component.record("reject", { ...this.state.about(card), ...this.payload(shown) }, (state) => {
      if (card.id === state.principal) state.principal = null;
      state.take(card);
      state.rejected = [...state.rejected, card];
      state.marks = state.marks.with(shown, false);
    });
  }

  // The right concept takes over the place, the marks and the principal flag of the wrong ones, each
  // by a decision of its own. If it is a label already it keeps to its own words, and they just go.
  replace(card, wrong) {
    const { state } = this;
    const there = isIn(state.labels, card);
    const right = [...state.labels, ...state.suggestions].find(({ id }) => id === card.id) ?? card;
    if (!wrong.length) this.accept(right);
    for (const old of wrong) {
      if (there && old.id !== state.principal) this.reject(old);
      else this.add(right, old, []);
    }
  }

  // All at once, so nobody has looked at their evidence.
  confirmAll() {
    for (const card of this.state.unconfirmed) this.add(card, null, []);
  }

  place(card, position) {
    const { labels } = this.state;
    if (!isIn(labels, card) || !labels[position] || labels[position].id === card.id) return;
    const ordered = labels.filter(({ id }) => id !== card.id).toSpliced(position, 0, card);
    this.component.record("order", { concepts: ordered.map(({ id }) => id) }, (state) => (state.labels = ordered));
  }

  markPrincipal(card) {
    const concept = this.state.principal === card.id ? null : card.id;
    this.component.record("principal", { concept }, (state) => (state.principal = concept));
  }

  // For a warning's remedies, which stay on view until the server has checked again.
  makePrincipal(card) {
    if (this.state.principal !== card.id) this.markPrincipal(card);
  }

  unmarkPrincipal(card) {
    if (this.state.principal === card.id) this.markPrincipal(card);
  }

  // ---- Words

  // A suggestion's evidence, as marks of a concept: itself, or the one that takes its place.
  kept(card, concept) {
    const suggestion = this.state.suggestions.find(({ id }) => id === card.id);
    return suggestion ? this.component.mentions.evidence(suggestion).map((words) => markOf(concept, words, true)) : [];
  }

  // Words that waited for the server name the text in which they were selected.
  payload(marks, words = null) {
    return marks.length ? { marks: marks.map(markRecord), fingerprint: words?.fingerprint ?? this.component.shown.fingerprint } : {};
  }

  mark(card, words) {
    const mark = markOf(card.id, words);
    if (this.state.marks.supporting(card.id).some((other) => !other.suggested && sameWords(other, mark))) return;
    this.component.record("mark", { concept: card.id, ...this.payload([mark], words) }, (state) => {
      state.marks = state.marks.with([mark], true);
      this.component.mentions.reached.set(card.id, mark);
    });
  }

  // Make some words the curator's own mark of the concept in hand, which accepts a suggestion.
  confirm(words) {
    const { subject } = this.component.mentions;
    if (isIn(this.state.labels, subject)) this.mark(subject, words);
    else this.choose(subject, null, words);
  }

  markSelection() {
    const { selection, mentions } = this.component;
    if (!mentions.subject) return selection.chooseConcept();
    const { words } = selection;
    selection.end();
    this.confirm(words);
  }

  // Remove the current mention, with any kept evidence that it stood for, and go on to the next.
  unmark() {
    const { mentions } = this.component;
    const { subject } = mentions;
    const all = mentions.of(subject);
    const current = mentions.currentOf(subject, all);
    const { proposed } = this.state;
    const beneath = (mark) => mark.right && mark.suggested && mark.concept === subject.id && overlap(mark, current) && !sameWords(mark, current);
    const marks = [current, ...this.state.marks.all.filter(beneath)].map((words) => markOf(subject.id, words));
    this.component.record("unmark", { concept: subject.id, ...this.payload(marks) }, (state) => {
      Object.assign(state, { marks: state.marks.with(marks, false), proposed });
      mentions.reached.set(subject.id, all[all.indexOf(current) + 1]);
      mentions.show();
    });
  }
}
