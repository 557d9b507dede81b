// The mentions of the concept in hand: which one is current, and how they show in the text.
const MOST_KEPT = 3;

class Mentions {
  constructor(component) {
    this.component = component;
    this.reset();
  }

  reset() {
    this.fetched = new Map(); // By concept: every passage, where its card has only the best few.
    this.reached = new Map(); // By concept: the words that the curator has stepped to.
    this.followed = null;
  }

  // The concept whose words are on view.
  get subject() {
    const { checklist, state } = this.component;
    return checklist.focused ?? state.labels.find(({ id }) => id === state.proposed) ?? state.focused;
  }

  get current() {
    return this.subject && this.currentOf(this.subject);
  }

  // Best first. A mark takes the place of the mentions that it overlaps, so confirming one moves none.
  of(card) {
    const { marks, labels } = this.component.state;
    const supporting = isIn(labels, card) ? marks.supporting(card.id) : [];
    const removed = marks.removed(card.id);
    const unplaced = new Set(supporting);
    const found = (this.fetched.get(card.id) ?? card.passages ?? []).flatMap((passage) => {
      const mention = { ...passage, spans: passage.words };
      const mark = supporting.find((other) => overlap(other, mention));
      if (!mark) return removed.some((other) => overlap(other, mention)) ? [] : [mention];
      return unplaced.delete(mark) ? [{ ...(sameWords(mark, mention) && mention), flags: mention.flags, spans: mark.spans, field: mark.field, mark }] : [];
    });
    return [...Array.from(unplaced, (mark) => ({ field: mark.field, spans: mark.spans, flags: [], mark })), ...found];
  }

  currentOf(card, all = this.of(card)) {
    const reached = this.reached.get(card.id);
    const stepped = reached && (all.find((mention) => sameWords(mention, reached)) ?? all.find((mention) => overlap(mention, reached)));
    return stepped ?? all.find(({ mark }) => mark && !mark.suggested) ?? all.find(({ mark }) => mark) ?? all[0];
  }

  isComplete(card) {
    return this.component.view.blind || this.fetched.has(card.id) || (Boolean(card.passages) && !card.morePassages);
  }

  // What a decision on a suggestion keeps: no stray words, and no denial if there is anything else.
  evidence(card) {
    const all = this.of(card);
    const real = all.filter(({ stray }) => !stray);
    const fit = real.some(({ absent }) => !absent) ? real.filter(({ absent }) => !absent) : real;
    const current = this.currentOf(card, all);
    return fit.filter((mention, n) => n < MOST_KEPT || mention === current);
  }

  // While the current mention is out of sight, as when a document opens, the first step leads to it.
  step(by) {
    const { subject } = this;
    const all = subject ? this.of(subject) : [];
    if (!all.length) return;
    const current = this.currentOf(subject, all);
    const unseen = !this.reached.has(subject.id) && !this.component.layout.text.isVisible(placesOf(current)[0]);
    const next = all.indexOf(current) + (unseen ? 0 : by);
    this.reached.set(subject.id, all[next] ?? (this.isComplete(subject) ? all.at(next % all.length) : current));
    this.show();
  }

  // Whether there is a mention to decide on. One that is out of sight is first brought into view.
  mayDecide() {
    const { current } = this;
    if (!current || !this.component.mayChange()) return false;
    const visible = placesOf(current).some((place) => this.component.layout.text.isVisible(place));
    if (!visible) this.show();
    return visible;
  }

  // Scroll to the current mention when the page is next drawn.
  show() {
    this.followed = "";
  }

  // Leave the text where it is, although the concept in hand has changed.
  stay() {
    this.followed = null;
  }

  // A click on a mention of the concept in hand, or on a label's mark, makes it the current one.
  pointAt({ field, start }) {
    const { state } = this.component;
    const clicked = (words) => overlap(words, { field, spans: [[start, start + 1]] });
    const label = state.labels.find(({ id }) => state.marks.supporting(id).some(clicked));
    const card = [this.subject, label].find((other) => other && this.of(other).some(clicked));
    if (!card) return;
    this.reached.set(card.id, this.of(card).find(clicked));
    if (card !== this.subject) Object.assign(state, { focus: card.id, proposed: null });
    this.stay();
  }

  async fetchAll(card) {
    const { client, shown, layout } = this.component;
    if (this.fetching || !card.morePassages || this.isComplete(card) || Date.now() - this.failedAt < RESEND_MS) return;
    const { fetched } = this; // Another document may be on view when the answer comes.
    this.fetching = true;
    const answer = await client.get("/lookup/mentions", { document: shown.id, concept: card.id });
    this.fetching = false;
    if (answer?.passages) fetched.set(card.id, answer.passages);
    else this.failedAt = Date.now();
    layout.draw();
  }

  draw() {
    const { state, find, selection, picker, sections, layout, waiting } = this.component;
    const { subject } = this;
    const all = subject ? this.of(subject) : [];
    const current = subject && this.currentOf(subject, all);
    const as = (kind, words) => placesOf(words).map((place) => ({ ...place, kind }));
    const kindOf = (mention) => (mention.flags.length ? "word.flagged" : "word");
    const ofLabel = (mention) => (mention.mark ? as(mention.mark.suggested ? "kept" : "own", mention) : []);
    const selected = picker.words ?? selection.words;
    const inHand = () => [
      ...all.flatMap((mention) => as(kindOf(mention) + (mention === current && all.length > 1 ? ".current" : ""), mention)),
      ...(current?.term === undefined ? [] : as("passage", { field: current.field, spans: [[current.start, current.end]] })),
    ];
    layout.text.highlight([
      ...sections.places,
      ...state.labels.flatMap((card) => this.of(card).flatMap(ofLabel)),
      ...(find.open ? find.places : inHand()),
      ...(selected ? as("selected", selected) : []),
    ]);
    const tick = (mention) => ({ ...placesOf(mention)[0], kind: kindOf(mention), current: mention === current });
    layout.text.ticks.draw(find.open ? find.ticks : all.map(tick));

    // A document opens at its title, wherever the evidence for its first suggestion is.
    const following = `${subject?.id} ${Boolean(current)}`;
    if (current && this.followed !== null && this.followed !== following && !selected && !find.open) {
      layout.text.reveal(placesOf(current)[0]);
      selection.caret = null;
    }
    this.followed = following;
    if (subject && !waiting) this.fetchAll(subject);
  }
}
