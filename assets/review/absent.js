// The folded group of concepts that the text only denies, or says of a relative.
const ABSENCES = ["negated", "family"];
const WORDS_AROUND = 4;

const absencesOf = (card) => ABSENCES.filter((kind) => card.passages.some(({ flags }) => flags.includes(kind)));

class AbsentGroup {
  constructor(component) {
    this.component = component;
    this.head = el(".fold");
    this.list = el("ul.list", { role: "listbox", "aria-label": "Not suggested" });
    this.node = el("section.absences", { hidden: "" }, this.head, this.list);
  }

  toggle() {
    const { component } = this;
    const { state } = component;
    if (!state.absent.length) return;
    const within = isIn(state.absent, state.focused);
    state.absentOpen = !state.absentOpen;
    if (state.absentOpen) {
      this.cameFrom = state.focus;
      component.noteScores();
      component.focusOn(state.absent[0].id);
    } else if (within) {
      state.focus = null;
      component.focusOn(([...state.ranked, ...state.labels].find(({ id }) => id === this.cameFrom) ?? state.ranked[0])?.id);
    }
  }

  get summary() {
    const { absent } = this.component.state;
    const them = absent.length === 1 ? "it" : "them";
    const reasons = { negated: `denies ${them}`, family: `says ${them} of a relative` };
    const found = ABSENCES.filter((kind) => absent.some((card) => absencesOf(card).includes(kind)));
    return `${absent.length} not suggested: the text ${found.map((kind) => reasons[kind]).join(", or ")}`;
  }

  // The best mention, with enough of its sentence to show the denial or the relative.
  words({ passages }) {
    const { field, start, end, words } = passages.find(({ partial }) => !partial) ?? passages[0];
    const quote = (from, to) => this.component.layout.text.quote({ field, spans: [[from, to]] });
    const [first, last] = [words[0][0], words.at(-1)[1]];
    const [before, after] = [quote(start, first).split(" "), quote(last, end).split(" ")];
    const most = WORDS_AROUND + 1;
    return el(
      ".via",
      { title: quote(start, end) },
      before.length > most && "… ", before.slice(-most).join(" "),
      el("b", {}, quote(first, last)),
      after.slice(0, most).join(" "), after.length > most && " …",
    );
  }

  row(card, focused) {
    const { component } = this;
    const why = el(".because", {}, absencesOf(card).map((kind) => el("span.tag.warn", {}, FLAGS[kind])), this.words(card));
    const what = el(".what", {}, suggestedName(card, incompleteTag(card, component), component), why);
    return row(".absent", card, focused, () => component.focusOn(card.id), what, verdictButtons(card, component));
  }

  draw() {
    const { state, layout } = this.component;
    const { absent, absentOpen, focus } = state;
    this.node.hidden = !absent.length;
    this.list.hidden = !absentOpen;
    redraw(this.head, [this.summary, absentOpen], () => {
      const line = layout.press("button", el("span", {}, this.summary), "V");
      return Object.assign(line, { ariaExpanded: String(absentOpen), title: this.summary });
    });
    redraw(this.list, absentOpen && [absent, focus], () => absentOpen && absent.map((card) => this.row(card, card.id === focus)));
  }
}
