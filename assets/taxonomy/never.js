// The list of what is marked "never suggest".
function neverButton(part, { label, never }) {
  // The second click of a double click would land on the button that has taken this one's place.
  const onclick = (event) => event.detail > 1 || part.host.setTriggerValue("never", never);
  return el("button.chip", { onclick }, label);
}

class NeverSuggested extends Part {
  constructor(root) {
    super(root, "never");
  }

  draw({ about, rows, pager }) {
    const line = (row) => el("li", {}, el("span", {}, this.link("", row), " ", el("span.muted", {}, row.extent)), row.button && neverButton(this, row.button));
    this.keepingFocus(() => fill(this.node,
      el("p.muted", {}, about),
      rows.length ? el("ul", { "aria-label": "Never suggested" }, rows.map(line)) : el("p", {}, "Nothing is marked."),
      this.pager(pager)));
  }
}
