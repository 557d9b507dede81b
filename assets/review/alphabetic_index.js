// The picker's other way to a concept: main terms, subterms and cross-references of the alphabetic index.
const INDEX_KEYS = "↑ ↓ move · Enter chooses · → subterms · ← up";

const seeWords = ({ also, text }) => `${also ? "see also" : "see"} ${text}`;

class AlphabeticIndex {
  constructor(picker) {
    Object.assign(this, { picker, component: picker.component, status: null, steps: [] });
    this.toggle = el("span.toggle");
    this.trail = el("nav.trail", { "aria-label": "Terms above", hidden: "" });
    this.advice = el("p.advice.muted", { role: "note", hidden: "" });
  }

  // Ask whether the project has an index, once for each release of its taxonomy.
  // Not through the client, which would take a failure for the server being out of reach.
  async check(release) {
    if (this.release === release) return;
    this.release = release;
    const query = new URLSearchParams({ ...this.component.client.caller, mode: "index-status" });
    const status = await fetch(`/lookup/concepts?${query}`).then((response) => (response.ok ? response.json() : null)).catch(() => null);
    if (status) this.status = status;
    else this.release = null;
    this.drawHead();
  }

  // For a new look-up. `left` is the place from which a code led down, and `sought` what was typed at the top.
  reset() {
    Object.assign(this, { left: null, sought: "", manifestation: null });
    this.advice.hidden = true;
  }

  // Whether Tab and the button switch between the index and the list on view.
  get reachable() {
    const { query, inIndex } = this.picker;
    return Boolean(this.status?.present || this.status?.advice) && Boolean(inIndex || this.left || ["search", "words"].includes(query?.mode));
  }

  flip() {
    const { picker, left } = this;
    const typed = picker.input.value;
    Object.assign(this, { left: null, manifestation: null });
    if (picker.inIndex) picker.walk(picker.words ? "words" : "search", null, typed);
    else if (left) this.go(left.query, left.row);
    else if (this.status.present) this.go({ typed: typed || (picker.words ? this.component.layout.text.quote(picker.words) : "") });
    else {
      const command = el("code", {}, "lmtc-assist update-taxonomy");
      fill(this.advice, `This project has no alphabetic index. ${this.status.advice} A lead adds them as a new release on the Taxonomy page, or with `, command, ".");
      this.advice.hidden = !this.advice.hidden;
      picker.input.focus();
    }
  }

  // List an entry, or the top. `column` has words for a table's column, and `note` says what led here.
  go({ entry = "", typed = "", from = "", column = "" }, row = null, note = null) {
    const { picker } = this;
    if (picker.inIndex && !picker.query.entry) this.sought = picker.query.typed;
    if (!entry || !picker.inIndex) this.steps = [];
    Object.assign(this, { row, note });
    Object.assign(picker, { origin: null, cards: [] });
    fill(picker.heading, "Index", picker.words && ` for “${this.component.layout.text.quote(picker.words)}”`);
    picker.keep.hidden = true;
    Object.assign(picker.input, { value: typed, placeholder: entry ? "Subterm" : "Main term, then subterms" });
    picker.input.focus();
    fill(picker.hint);
    picker.request({ mode: "index", entry, typed, from, column });
    picker.draw();
  }

  receive({ cards, place, trail, more, unmatched }, entered) {
    const { picker, row, note } = this;
    const { typed } = picker.query;
    const wanted = cards.findIndex(({ id }) => id === row);
    Object.assign(this, { steps: trail, row: null });
    Object.assign(picker, { cards, place: wanted < 0 ? place : wanted });
    const said = unmatched.length ? `No subterm has “${unmatched.join(" ")}”.` : note;
    fill(picker.hint, cards.length ? [said && el("b", {}, `${said} `), more && "There are more: type to filter. ", INDEX_KEYS] : typed && "No term matches.");
    picker.draw();
    // Enter ahead of the list means its first row only if that has all the words.
    if (entered && typed && !unmatched.length && cards.length) this.pick(cards[0]);
  }

  // ---- Moving and choosing

  pick(row) {
    if (row.code) this.choose(row);
    else if (row.follow) this.follow(row.follow);
    else this.enter(row);
  }

  choose({ id, code: { concept, missing, printed }, then }) {
    const { picker } = this;
    if (!concept) return void fill(picker.hint, el("b", {}, `This release has neither ${printed} nor a code above it. Press Tab to search.`));
    this.left = { query: picker.query, row: id };
    this.manifestation = then && { ...then, after: concept };
    // An ancestor is never taken unseen in the place of the code that was chosen.
    if (missing) picker.walk(leadsDown(concept) ? downFrom(concept) : "nearest", concept);
    else picker.pick(concept);
  }

  // The index gives a manifestation code with its cause, and both are assigned.
  offerManifestation(taken, words) {
    const { manifestation, picker, component } = this;
    const isCause = manifestation && (taken.id === manifestation.after.id || taken.above.includes(manifestation.after.label));
    if (!isCause || !manifestation.concept || component.busy || isIn(component.state.labels, { id: manifestation.concept })) return;
    picker.open("index", null, null, words);
    this.go({ entry: manifestation.entry }, manifestation.row, "The code in brackets goes with it.");
  }

  follow(reference) {
    const { target, rest } = reference;
    if (target) this.go({ entry: target, column: rest || this.picker.query.column }, null, rest && `${capitalised(seeWords(reference))}.`);
    else fill(this.picker.hint, el("b", {}, `“${capitalised(seeWords(reference))}” names no term of this index. Look up what it describes.`));
  }

  enter(row) {
    const { typed, column } = this.picker.query;
    this.go({ entry: row.entry, column: `${row.via?.rest ?? column} ${typed}`.trim() });
  }

  // From a main term, that is back to what was typed to find it.
  up() {
    const [above, here] = [this.steps.at(-2), this.steps.at(-1)];
    if (this.steps.length <= 2 && this.sought) this.go({ typed: this.sought }, String(here.entry));
    else this.go({ entry: above?.entry, from: here.entry, column: this.picker.query.column });
  }

  // Returns false for a key that is the text box's.
  onKey(key, row, atEnd) {
    const { input, current } = this.picker;
    if (key === "ArrowRight" && atEnd && row?.follow && !row.opens) this.follow(row.follow);
    else if (key === "ArrowRight" && atEnd && row?.entry) this.enter(row);
    else if (key === "ArrowLeft" && !input.value && current && this.steps.length) this.up();
    else if (key === "/" && !input.value) this.go({});
    else return false;
    return true;
  }

  // ---- Drawing

  drawHead() {
    const { inIndex } = this.picker;
    redraw(this.toggle, [this.reachable, inIndex], () => this.reachable && button("button", inIndex ? "Search" : "Index", "Tab", () => this.flip()));
    this.trail.hidden = !inIndex || !this.steps.length;
    const step = ({ entry, name }, place) => [
      place > 0 && el("span.arrow", {}, "›"),
      button("button.link", name, null, () => this.go({ entry, from: this.steps[place + 1]?.entry }), { tabindex: -1 }),
    ];
    redraw(this.trail, this.steps, () => this.steps.map(step));
  }

  rows() {
    const { picker } = this;
    return picker.cards.map((entry, place) => {
      const { term = [], above = [], codes = [], references = [], via, part, columns } = entry;
      const title = el(
        "span.name",
        {},
        above.map((name) => [el("span.above", {}, name), el("span.arrow", {}, "›")]),
        term.map((piece, n) => piece && [n > 0 && !piece.startsWith(",") && " ", n % 2 ? el("span.modifier", {}, piece) : piece]),
        references.map((reference) => el("span.see", {}, term.length > 0 && " — ", seeWords(reference))),
        part && el("span.tag.quiet", {}, part),
      );
      const led = via && el(".via", {}, `${via.name} — ${seeWords(via)}`);
      return row(
        ".choice.entry", entry, place === picker.place, onFirstClick(() => this.pick(entry)),
        el(".what", {}, title, codes.map((code) => this.codeLine(code)), led),
        columns > 0 && el("span.muted.columns", {}, counted(columns, "column")),
        entry.opens && iconButton("", "›", "Subterms", () => this.enter(entry)),
      );
    });
  }

  // A code as the index prints it, with its title in this release.
  codeLine({ printed, concept, missing }) {
    const position = missing ? -1 : this.component.state.labels.findIndex(({ id }) => id === concept.id);
    return el(
      ".leads",
      {},
      el("span.code", {}, printed),
      missing && el("span.tag.warn", {}, "not in this release"),
      concept && el("span.label", { title: concept.label }, missing && `Nearest: ${concept.code} `, concept.label),
      !missing && incompleteTag(concept, this.component),
      position >= 0 && el("span.tag.done", {}, `label ${position + 1}`),
    );
  }
}
