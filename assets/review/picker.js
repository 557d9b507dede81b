// Choose any concept: by search, by walking from one, or in the alphabetic index.
const PICKER_TITLES = {
  search: "Add a concept",
  words: "Mark",
  broader: "Broader than",
  narrower: "Narrower than",
  beside: "Beside",
  related: "Related to",
  nearest: "Nearest in this release:",
};

const leadsDown = (card) => !card.offered || (card.incomplete && card.narrower);
const downFrom = (card) => (card.incomplete ? "complete" : "narrower");

class Picker {
  constructor(component) {
    Object.assign(this, { component, query: null, words: null, asked: 0, cards: [] });
    this.heading = el("h2");
    this.list = el("ul.list", { role: "listbox", "aria-label": "Concepts" });
    this.hint = el("p.hint.muted", { role: "status" });
    this.keep = button("button.keep", "Keep it as it is", "Shift Enter", () => this.take(this.origin));
    this.input = el("input", {
      type: "text",
      "aria-label": "Search concepts",
      autocomplete: "off",
      spellcheck: "false",
      oninput: () => this.type(""),
    });
    this.index = new AlphabeticIndex(this);
    const head = el("header", {}, this.heading, this.index.toggle, button("button", "Close", "Esc", () => this.close()));
    this.node = el("section.picker", { hidden: "" }, head, this.index.trail, this.index.advice, this.input, this.list, el(".foot", {}, this.hint, this.keep));
  }

  get current() {
    return this.answered === this.query.token;
  }

  get pending() {
    return Boolean(this.query) && !this.current;
  }

  get inIndex() {
    return this.query?.mode === "index";
  }

  // The concept in focus. A row of the index may have none.
  get focused() {
    const card = this.query ? this.cards[this.place] : undefined;
    return this.inIndex ? card?.code?.concept : card;
  }

  // What is chosen takes the place of `insteadOf`, and gets `words` as a mark, if there are any.
  open(mode, from = null, insteadOf = null, words = null) {
    Object.assign(this, { insteadOf, words });
    this.component.find.close();
    if (!words) this.component.selection.end();
    this.node.hidden = false;
    this.index.reset();
    if (mode === "index") this.index.go({});
    else this.walk(mode, from);
  }

  walk(mode, card, typed = "") {
    Object.assign(this, { origin: card, cards: [] });
    const title = mode === "complete" ? `Choose a ${this.component.actions.complete} code under` : PICKER_TITLES[mode];
    fill(this.heading, title, card && ` ${card.code} ${card.label}`, mode === "words" && ` “${this.component.layout.text.quote(this.words)}” as`);
    this.keep.hidden = !(mode === "complete" && card.offered);
    this.input.value = typed;
    this.input.placeholder = { search: "Label, synonym or code", words: "Or search by label, synonym or code" }[mode] ?? "Filter";
    this.input.focus();
    fill(this.hint);
    this.request({ mode, concept: card?.id ?? "", typed });
    this.draw();
  }

  close() {
    if (this.resumed) this.component.finishing = false; // D counted on this search.
    this.hide();
  }

  hide(draw = true) {
    this.component.selection.end();
    Object.assign(this, { query: null, words: null, entered: false, moved: false, resumed: false });
    this.input.blur();
    this.node.hidden = true;
    if (draw) this.component.layout.draw();
  }

  type(key) {
    typeInto(this.input, key);
    this.request({ ...this.query, typed: this.input.value });
  }

  request(query) {
    this.query = { ...query, token: String(++this.asked) };
    this.node.setAttribute("aria-busy", "true");
    this.component.client.lookUp();
  }

  receive(choices) {
    if (!this.query || choices?.token !== this.query.token || this.current) return;
    const entered = this.entered && !this.moved; // An arrow before Enter meant another row than the first.
    if (this.inIndex) {
      Object.assign(this, { answered: choices.token, entered: false, moved: false });
      this.node.setAttribute("aria-busy", "false");
      return this.index.receive(choices, entered);
    }
    const { mode, typed } = this.query;
    const meanings = mode === "words" && !typed;
    const cards = meanings ? meaningRows(choices.cards, this.words, this.component) : choices.cards;
    Object.assign(this, { answered: choices.token, cards, place: 0, entered: false, moved: false });
    // The way down begins on the code that is suggested most strongly, if one is.
    const likeliest = mode === "complete" && !typed && this.component.state.suggestions.find((card) => isIn(this.cards, card));
    if (likeliest) this.place = this.cards.findIndex(({ id }) => id === likeliest.id);
    this.node.setAttribute("aria-busy", "false");
    this.draw();
    const nothing = typed ? "Nothing matches." : mode === "search" || meanings ? "" : `There is nothing ${this.component.actions[mode] ?? mode} to assign.`;
    const more = choices.more ? `${choices.more} more: type to filter. ` : "";
    const keys = meanings ? "Shift ← → change the words · Space adds a piece" : "→ narrower · ← broader";
    fill(this.hint, this.cards.length ? `${more}↑ ↓ move · Enter chooses · ${keys}` : nothing);
    // Only a typed word, or asking for the parent, says that the first of an unseen list is meant.
    if (entered && (typed || mode === "broader") && this.focused) this.pick(this.focused);
  }

  draw() {
    const rows = this.inIndex ? this.index.rows() : this.rows();
    const heading = (card) => card.heading && el("li.heading", { role: "presentation" }, card.heading);
    fill(this.list, rows.map((node, place) => [heading(this.cards[place]), node]));
    if (this.place === 0) this.list.scrollTop = 0;
    else rows[this.place]?.scrollIntoView({ block: "nearest" });
    this.index.drawHead();
    this.component.layout.draw();
  }

  rows() {
    const typed = this.query.typed.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
    const below = ["complete", "narrower"].includes(this.query.mode);
    return this.cards.map((card, place) => {
      const viaCode = card.term?.startsWith(typed) && !card.term.includes(" ") && /\d/.test(card.term);
      const position = this.component.state.labels.findIndex(({ id }) => id === card.id);
      const tags = [incompleteTag(card, this.component), position >= 0 && el("span.tag.done", {}, `label ${position + 1}`)];
      const via = card.learned ? el(".via", {}, card.term && `for “${card.term}”, `, "learned from earlier documents") : card.term && card.term.toLowerCase() !== card.label.toLowerCase() && !viaCode && el(".via", {}, `for “${card.term}”`);
      // A code's extension repeats its whole title, and differs only in the last words.
      const repeats = below && card.label.startsWith(`${this.origin.label}, `);
      const label = repeats ? `…${card.label.slice(this.origin.label.length + 1)}` : card.label;
      return row(
        card.offered ? ".choice" : ".choice.group", card, place === this.place, onFirstClick(() => this.pick(card)),
        el(".what", {}, name({ ...card, label }, tags), via, !below && !(this.words && position >= 0) && path(card, [], this.component.view.system.longLabels)),
        card.narrower && iconButton("", "›", "Narrower concepts", () => this.walk(downFrom(card), card)),
      );
    });
  }

  pick(card) {
    const attaching = this.words && isIn(this.component.state.labels, card);
    if (leadsDown(card) && !attaching) this.walk(downFrom(card), card);
    else this.take(card);
  }

  take(card) {
    const { words } = this;
    this.component.labelling.acceptFound(card, this.insteadOf, words);
    this.hide();
    this.index.offerManifestation(card, words);
  }

  // Returns false for a key that is the text box's.
  onKey({ key, shiftKey, repeat }) {
    // The list of an earlier query may still be on view; a key never picks from that.
    const card = this.current ? this.cards[this.place] : undefined;
    const atEnd = this.input.selectionStart === this.input.value.length;
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    const { selection } = this.component;
    const selecting = this.query.mode === "words" && selection.active && !this.input.value;
    if (key === "Escape") this.close();
    else if (key === "Tab" && !shiftKey && this.index.reachable) {
      if (!repeat) this.index.flip(); // Tab may have opened this list.
    } else if (selecting && shiftKey && key.startsWith("Arrow")) {
      selection.move(key, true);
      selection.chooseConcept();
    } else if (selecting && key === " ") {
      this.hide(false);
      selection.keepPiece();
      this.component.layout.draw();
    } else if (step) {
      this.moved ||= !this.current;
      this.place = Math.max(0, Math.min(this.cards.length - 1, this.place + step));
      this.draw();
    } else if (key === "Enter") {
      if (repeat) return true; // The press that opened this list must not also choose from it.
      if (shiftKey && !this.keep.hidden) this.take(this.origin);
      else if (card && this.inIndex) this.index.pick(card);
      else if (card) this.pick(card);
      else this.entered = !this.current;
      if (this.entered && !this.component.client.connection.up) this.component.searches.keep();
      this.component.layout.draw();
    } else if (this.inIndex) return this.index.onKey(key, card, atEnd);
    else if (key === "ArrowRight" && card?.narrower && atEnd) this.walk(downFrom(card), card);
    else if (key === "ArrowLeft" && card && !this.input.value) this.walk("broader", card);
    else if (key === "/" && !this.input.value) this.open(this.words ? "words" : "search", null, null, this.words);
    else return false;
    return true;
  }
}
