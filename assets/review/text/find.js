// Find in the text, whatever the case and the accents.
const MOST_HIGHLIGHTED = 400;

class Find {
  constructor(component) {
    Object.assign(this, { component, open: false, hits: [], place: 0 });
    this.input = el("input", {
      type: "text",
      "aria-label": "Find in the text",
      placeholder: "Find in the text",
      autocomplete: "off",
      spellcheck: "false",
      oninput: () => this.type(""),
    });
    this.count = el("span.position", { role: "status" });
    this.mark = button("button", "Mark", "Tab", () => this.select());
    const step = (by) => () => this.step(by);
    this.node = el(
      ".textbar.find",
      { hidden: "" },
      this.input,
      el(".stepper", {}, stepButton("‹", "Previous hit", step(-1)), this.count, stepButton("›", "Next hit", step(1))),
      this.mark,
      button("button", "Close", "Esc", () => this.onKey({ key: "Escape" })),
    );
  }

  get text() {
    return this.component.layout.text;
  }

  get hit() {
    return this.hits[this.place];
  }

  get places() {
    const from = Math.max(0, this.place - MOST_HIGHLIGHTED / 2);
    return this.hits.slice(from, from + MOST_HIGHLIGHTED).map((hit) => ({ ...hit, kind: hit === this.hit ? "hit.current" : "hit" }));
  }

  get ticks() {
    return this.hits.map((hit) => ({ ...hit, kind: "hit", current: hit === this.hit }));
  }

  show() {
    this.component.selection.end();
    Object.assign(this, { open: true, hits: [] });
    this.input.value = "";
    this.component.layout.draw();
    this.top = this.text.words[countWhile(this.text.words, (word) => this.text.isAbove(word))];
    this.input.focus();
  }

  close() {
    if (this.open && this.hit) this.component.selection.caret = this.hit;
    this.open = false;
    this.input.blur();
  }

  // It begins where the curator was reading, and on a whole word if it can: "MI" is also in "admitted".
  type(key) {
    typeInto(this.input, key);
    const { top } = this;
    this.hits = Object.values(this.text.fields).flatMap((field) => field.find(this.input.value));
    const onward = this.hits.filter((hit) => (hit.field === top?.field ? hit.start >= top.start : hit.field === "text"));
    const first = onward.find(({ whole }) => whole) ?? this.hits.find(({ whole }) => whole) ?? onward[0];
    this.place = Math.max(0, this.hits.indexOf(first));
    this.step(0);
  }

  step(by) {
    this.place = (this.place + by + this.hits.length) % this.hits.length || 0;
    this.component.layout.draw();
    if (this.hit) this.text.reveal(this.hit);
  }

  select() {
    const { selection, editable, busy } = this.component;
    if (this.hit && editable && !busy && selection.select(this.hit)) selection.chooseConcept();
  }

  draw() {
    this.node.hidden = !this.open;
    this.mark.hidden = !this.component.editable;
    this.mark.disabled = !this.hit;
    const count = this.hit ? positionIn(this.place, this.hits.length) : this.input.value.trim() && "Not found";
    redraw(this.count, count, () => count);
  }

  // Returns false for a key that is the text box's.
  onKey({ key, shiftKey }) {
    if (key === "Escape") {
      this.close();
      this.component.layout.draw();
    } else if (key === "ArrowUp" || (key === "Enter" && shiftKey)) this.step(-1);
    else if (key === "ArrowDown" || key === "Enter") this.step(1);
    else if (key === "Tab" && !shiftKey && this.hit && this.component.editable) this.select();
    else return false;
    return true;
  }
}
