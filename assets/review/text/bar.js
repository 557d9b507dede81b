// The line under the text: the concept in hand and its current mention, or the selected words.
const positionIn = (index, count) => `${(index + 1).toLocaleString()} of ${count.toLocaleString()}`;

class TextBar {
  constructor(component) {
    this.component = component;
    this.node = el(".textbar.mentions");
  }

  draw() {
    const { mentions, selection, picker, find, state, editable, layout } = this.component;
    const card = picker.focused ?? mentions.subject;
    const all = card && !picker.query ? mentions.of(card) : null;
    const current = all && mentions.currentOf(card, all);
    const words = !picker.query && selection.words;
    const isLabel = isIn(state.labels, card);
    const about = { card, current, isLabel, index: all?.indexOf(current), count: all?.length, complete: card && mentions.isComplete(card) };
    this.node.hidden = find.open;
    this.node.classList.toggle("selecting", Boolean(words));
    this.node.classList.toggle("proposing", Boolean(all) && card.id === state.proposed);
    redraw(this.node, [about, words, editable, state.proposed, layout.notesFolded], () =>
      words ? this.selecting(words, card) : [card ? name(card) : el("span.name"), all && this.stepping(about), this.notes()],
    );
  }

  notes() {
    const { layout, keys } = this.component;
    const options = { "aria-expanded": String(!layout.notesFolded), title: layout.notesFolded ? "Show the notes" : "Fold the notes" };
    return button("button", "Notes", "I", () => keys.act("i"), options);
  }

  stepping({ card, current, isLabel, index, count, complete }) {
    const { keys, editable, state, view } = this.component;
    const press = (label, key, title) => button("button", label, key, () => keys.act(key.toLowerCase()), { title });
    const proposed = card.id === state.proposed;
    const later = proposed && button("button", "Later", "Esc", () => keys.act("escape"));
    if (!current) {
      const none = el("span.muted", {}, !complete ? "…" : view.blind ? "No words marked" : isLabel ? "No supporting words" : "No mention");
      return [none, isLabel && editable && press("Select some", "E"), later];
    }
    const own = current.mark?.suggested === false;
    const flag = view.system.showsContext && Object.keys(FLAGS).find((kind) => current.flags.includes(kind));
    const status = own ? "marked" : current.mark ? "kept" : current.stray ? "weak match" : isLabel && (proposed ? "proposed" : "not marked");
    return [
      flag && el("span.tag.warn", {}, FLAGS[flag]),
      status && el(current.mark ? "span.tag.done" : "span.tag.quiet", {}, status),
      el(
        ".stepper",
        {},
        stepButton("‹", "Previous mention", () => keys.act("arrowleft")),
        el("span.position", {}, positionIn(index, count), !complete && "+"),
        stepButton("›", "Next mention", () => keys.act("arrowright")),
      ),
      editable && !own && press("Confirm", "Y", isLabel ? "These words support the label" : "Accept it, with these words as your mark"),
      editable && (proposed ? press("Change", "E", "Select other words") : press("Wrong", "Z", "These words do not mean this concept")),
    ];
  }

  selecting(words, card) {
    const { selection, layout } = this.component;
    const press = (selector, label, key, stroke) => button(selector, label, key, () => selection.onKey({ key: stroke }));
    return [
      el("span.name", {}, `“${layout.text.quote(words)}”`),
      card && press("button.for", el("span", {}, `For ${card.code || card.label}`), "Y", "y"),
      press("button", "Choose a concept", "Enter", "Enter"),
      press("button", "Cancel", "Esc", "Escape"),
      el("p.muted", {}, "Arrows move · with Shift they extend · Space keeps this piece and starts another"),
    ];
  }
}
