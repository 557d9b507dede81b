// Choose any concept: by search, or by walking from one.
const PICKER_TITLES = {
  search: "Add a concept",
  broader: "Broader than",
  narrower: "Narrower than",
  beside: "Beside",
  related: "Related to",
};

const leadsDown = (card) => !card.offered || (card.incomplete && card.narrower);
const downFrom = (card) => (card.incomplete ? "complete" : "narrower");

class Picker {
  constructor(component) {
    Object.assign(this, { component, query: null, asked: 0, cards: [] });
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
    const head = el("header", {}, this.heading, button("button", "Close", "Esc", () => this.close()));
    this.node = el("section.picker", { hidden: "" }, head, this.input, this.list, el(".foot", {}, this.hint, this.keep));
  }

  get current() {
    return this.answered === this.query.token;
  }

  get pending() {
    return Boolean(this.query) && !this.current;
  }

  get focused() {
    return this.query ? this.cards[this.place] : undefined;
  }

  // What is chosen takes the place of `insteadOf`, if there is one.
  open(mode, from = null, insteadOf = null) {
    this.insteadOf = insteadOf;
    this.node.hidden = false;
    this.walk(mode, from);
  }

  walk(mode, card) {
    Object.assign(this, { origin: card, cards: [] });
    const title = mode === "complete" ? `Choose a ${this.component.actions.complete} code under` : PICKER_TITLES[mode];
    fill(this.heading, title, card && ` ${card.code} ${card.label}`);
    this.keep.hidden = !(mode === "complete" && card.offered);
    this.input.value = "";
    this.input.placeholder = mode === "search" ? "Label, synonym or code" : "Filter";
    this.input.focus();
    fill(this.hint);
    this.request({ mode, concept: card?.id ?? "", typed: "" });
    this.draw();
  }

  close() {
    if (this.resumed) this.component.finishing = false; // D counted on this search.
    this.hide();
  }

  hide() {
    Object.assign(this, { query: null, entered: false, moved: false, resumed: false });
    this.input.blur();
    this.node.hidden = true;
    this.component.layout.draw();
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
    Object.assign(this, { answered: choices.token, cards: choices.cards, place: 0, entered: false, moved: false });
    const { mode, typed } = this.query;
    // The way down begins on the code that is suggested most strongly, if one is.
    const likeliest = mode === "complete" && !typed && this.component.state.suggestions.find((card) => isIn(this.cards, card));
    if (likeliest) this.place = this.cards.findIndex(({ id }) => id === likeliest.id);
    this.node.setAttribute("aria-busy", "false");
    this.draw();
    const nothing = typed ? "Nothing matches." : mode === "search" ? "" : `There is nothing ${this.component.actions[mode] ?? mode} to assign.`;
    const more = choices.more ? `${choices.more} more: type to filter. ` : "";
    fill(this.hint, this.cards.length ? `${more}↑ ↓ move · Enter chooses · → narrower · ← broader` : nothing);
    // Only a typed word, or asking for the parent, says that the first of an unseen list is meant.
    if (entered && (typed || mode === "broader") && this.focused) this.pick(this.focused);
  }

  draw() {
    const typed = this.query.typed.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
    const below = ["complete", "narrower"].includes(this.query.mode);
    const rows = this.cards.map((card, place) => {
      const viaCode = card.term?.startsWith(typed) && !card.term.includes(" ") && /\d/.test(card.term);
      const via = card.term && card.term !== card.label && !viaCode && el(".via", {}, `for “${card.term}”`);
      // A code's extension repeats its whole title, and differs only in the last words.
      const repeats = below && card.label.startsWith(`${this.origin.label}, `);
      const label = repeats ? `…${card.label.slice(this.origin.label.length + 1)}` : card.label;
      return row(
        card.offered ? ".choice" : ".choice.group", card, place === this.place, onFirstClick(() => this.pick(card)),
        el(".what", {}, name({ ...card, label }, incompleteTag(card, this.component)), via, !below && path(card)),
        card.narrower && iconButton("", "›", "Narrower concepts", () => this.walk(downFrom(card), card)),
      );
    });
    fill(this.list, rows);
    rows[this.place]?.scrollIntoView({ block: "nearest" });
    this.component.layout.draw();
  }

  pick(card) {
    if (leadsDown(card)) this.walk(downFrom(card), card);
    else this.take(card);
  }

  take(card) {
    this.component.accept(card, this.insteadOf);
    this.hide();
  }

  // Returns false for a key that is the text box's.
  onKey({ key, shiftKey, repeat }) {
    // The list of an earlier query may still be on view; a key never picks from that.
    const card = this.current ? this.focused : undefined;
    const atEnd = this.input.selectionStart === this.input.value.length;
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (key === "Escape") this.close();
    else if (step) {
      this.moved ||= !this.current;
      this.place = Math.max(0, Math.min(this.cards.length - 1, this.place + step));
      this.draw();
    } else if (key === "Enter") {
      if (repeat) return true; // The press that opened this list must not also choose from it.
      if (shiftKey && !this.keep.hidden) this.take(this.origin);
      else if (card) this.pick(card);
      else this.entered = !this.current;
      if (this.entered && !this.component.client.connection.up) this.component.searches.keep();
      this.component.layout.draw();
    } else if (key === "ArrowRight" && card?.narrower && atEnd) this.walk(downFrom(card), card);
    else if (key === "ArrowLeft" && card && !this.input.value) this.walk("broader", card);
    else if (key === "/" && !this.input.value) this.open("search");
    else return false;
    return true;
  }
}
