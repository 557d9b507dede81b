// Choose any concept: by search, or by walking up and down from one.
const PICKER_TITLES = { search: "Add a concept", broader: "Broader than", narrower: "Narrower than" };

class Picker {
  constructor(ask, choose, closed) {
    Object.assign(this, { ask, choose, closed, query: null, asked: 0 });
    this.heading = el("h2");
    this.list = el("ul.list", { role: "listbox", "aria-label": "Concepts" });
    this.hint = el("p.hint.muted", { role: "status" });
    this.input = el("input", {
      type: "text",
      "aria-label": "Search concepts",
      autocomplete: "off",
      spellcheck: "false",
      oninput: () => this.request({ ...this.query, typed: this.input.value }),
    });
    const head = el("header", {}, this.heading, button("button", "Close", "Esc", () => this.close()));
    this.node = el("section.picker", { hidden: "" }, head, this.input, this.list, this.hint);
  }

  // What is chosen takes the place of `insteadOf`, if there is one.
  open(mode, insteadOf = null) {
    this.insteadOf = insteadOf;
    this.node.hidden = false;
    this.walk(mode, insteadOf);
  }

  walk(mode, card) {
    fill(this.heading, PICKER_TITLES[mode], card && ` ${card.label}`);
    this.input.value = "";
    this.input.placeholder = mode === "search" ? "Label, synonym or code" : "Filter";
    this.input.focus();
    this.cards = [];
    this.draw();
    fill(this.hint);
    this.request({ mode, concept: card?.id, typed: "" });
  }

  close() {
    this.query = null;
    this.input.blur();
    this.node.hidden = true;
    this.closed();
  }

  request(query) {
    this.query = { ...query, token: String(++this.asked) };
    this.node.setAttribute("aria-busy", "true");
    this.ask();
  }

  get current() {
    return this.answered === this.query.token;
  }

  receive(choices) {
    if (!this.query || choices?.token !== this.query.token || this.current) return;
    this.answered = choices.token;
    this.cards = choices.cards;
    this.place = 0;
    this.node.setAttribute("aria-busy", "false");
    this.draw();
    const { mode, typed } = this.query;
    const nothing = typed ? "Nothing matches." : mode === "search" ? "" : `There is nothing ${mode} to assign.`;
    const more = choices.more ? `${choices.more} more: type to filter. ` : "";
    fill(this.hint, this.cards.length ? `${more}↑ ↓ move · Enter chooses · → narrower · ← broader` : nothing);
  }

  draw() {
    const typed = (this.query?.typed ?? "").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
    const rows = this.cards.map((card, place) => {
      const viaCode = card.term?.startsWith(typed) && !card.term.includes(" ") && /\d/.test(card.term);
      const via = card.term && card.term !== card.label && !viaCode && el(".via", {}, `for “${card.term}”`);
      return row(
        card.offered ? ".choice" : ".choice.group", card, place === this.place, onFirstClick(() => this.pick(card)),
        el(".what", {}, name(card), via, path(card)),
        card.narrower && iconButton("", "›", "Narrower concepts", () => this.walk("narrower", card)),
      );
    });
    fill(this.list, rows);
    rows[this.place]?.scrollIntoView({ block: "nearest" });
  }

  pick(card) {
    if (!card.offered) return this.walk("narrower", card);
    this.close();
    this.choose(card, this.insteadOf);
  }

  onKey(event) {
    // The list of an earlier query may still be on view; a key never picks from that.
    const card = this.current ? this.cards[this.place] : undefined;
    const atEnd = this.input.selectionStart === this.input.value.length;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (event.key === "Escape") this.close();
    else if (step) {
      this.place = Math.max(0, Math.min(this.cards.length - 1, this.place + step));
      this.draw();
    } else if (event.key === "Enter" && card && event.composedPath()[0].tagName !== "BUTTON") this.pick(card);
    else if (event.key === "ArrowRight" && card?.narrower && atEnd) this.walk("narrower", card);
    else if (event.key === "ArrowLeft" && card && !this.input.value) this.walk("broader", card);
    else return;
    event.preventDefault();
  }
}
