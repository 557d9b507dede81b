// The card's wordings from the lexicon: the project's own, and then those that a model wrote.
const FIRST_WORDINGS = 4;

class WordingSection extends FetchedSection {
  constructor(part) {
    super(part, "wordings", "Wordings");
    this.input = el("input", {
      type: "text", autocomplete: "off", placeholder: "Add a wording", "aria-label": "New wording", maxlength: 200,
      onkeydown: (event) => event.stopPropagation(), // Streamlit cannot see that this is a field.
    });
    const onsubmit = (event) => {
      event.preventDefault();
      if (!this.acting) this.act("add", this.input.value);
    };
    this.form = el("form", { onsubmit }, this.input, el("button.chip", { type: "submit" }, "Add"));
  }

  reset() {
    super.reset();
    this.input.value = "";
  }

  act(action, words) {
    this.adding = action === "add";
    super.act(action, words);
  }

  // A refused wording stays in the box, to be corrected.
  refocus() {
    const added = this.acted && this.adding;
    super.refocus();
    if (added && !this.message.failed) this.input.value = "";
    if (added) this.input.focus();
  }

  body({ lead, own = [], starter = [] }) {
    const chip = (words) => el("span.chip", {}, el("span", {}, words), lead && this.button("Remove", words, () => this.act("remove", words), "✕"));
    const group = (kind, about, chips, more) => chips.length > 0 && el(`div.${kind}`, {}, el("p.muted", {}, about), el("div.tags", {}, chips.map(chip), more));
    return [
      lead && this.form,
      group("own", "Added in this project", own),
      group("starter", "From the starter lexicon, written by a model", ...this.folded(starter, FIRST_WORDINGS)),
    ];
  }
}
