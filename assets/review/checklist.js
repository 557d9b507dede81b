// The warnings on a document's labels, each with the ways to resolve it.
class Checklist {
  constructor(component) {
    Object.assign(this, { component, open: false, place: 0 });
    this.node = el("section.checklist", { hidden: "", "aria-label": "Warnings" });
  }

  // Unresolved first. Marking done drops machine-assigned labels, so they count as a warning.
  get items() {
    const { unresolved, warnings, unconfirmed } = this.component.state;
    const message = `Marking done drops the ${counted(unconfirmed.length, "machine-assigned label")} not yet confirmed.`;
    const machine = unconfirmed.length ? [{ kind: "machine", title: "Machine-assigned", message, concepts: [] }] : [];
    return [...machine, ...unresolved, ...warnings.filter((warning) => warning.reason)];
  }

  get pending() {
    return this.items.filter((warning) => !warning.reason).length;
  }

  // The label that the focused warning is about.
  get focused() {
    const concept = this.open && this.items[this.place]?.concepts[0];
    return this.component.state.labels.find(({ id }) => id === concept);
  }

  show() {
    Object.assign(this, { open: this.items.length > 0, place: 0 });
  }

  remedies(warning) {
    const { component } = this;
    if (warning.kind === "machine") return [["Confirm them all", () => component.labelling.confirmAll()]];
    const labelled = (ids) => ids.map((id) => component.state.labels.find((card) => card.id === id)).filter(Boolean);
    const named = labelled(warning.concepts);
    const each = (cards, verb, action) => cards.map((card) => [[`${verb} `, name(card)], () => action(card)]);
    switch (warning.remedy) {
      case "complete":
        return each(named.filter(leadsDown), "Complete", (card) => component.labelling.choose(card));
      case "reorder":
        return [
          ...each(labelled(warning.choices.map(({ id }) => id)), "Make principal:", (card) => component.labelling.makePrincipal(card)),
          ...(component.state.principal
            ? each(named, "Unmark", (card) => component.labelling.unmarkPrincipal(card))
            : each(named, "Put last:", (card) => component.labelling.place(card, component.state.labels.length - 1))),
        ];
      case "replace":
        return warning.choices.map((card) => this.replacement(card, labelled(warning.replaces.filter((id) => id !== card.id))));
      case "add":
        return [
          ...each(warning.choices, "Add", (card) => component.labelling.choose(card)),
          ["Search for a code", () => component.picker.open("search")],
        ];
      default:
        return each(named, "Remove", (card) => component.labelling.reject(card));
    }
  }

  // One remedy, worded by what it does to the labels as they are now.
  replacement(card, wrong) {
    const { labelling, state } = this.component;
    const codes = wrong.map(({ code, label }) => code || label).join(" and ");
    const verb = !wrong.length ? "Add" : isIn(state.labels, card) ? `Remove ${codes}, keep` : `Replace ${codes} with`;
    return [[`${verb} `, name(card)], () => labelling.replace(card, wrong)];
  }

  draw() {
    const { component, items, pending } = this;
    this.open &&= items.length > 0;
    this.node.hidden = !this.open;
    if (!this.open) return;
    this.place = Math.max(0, Math.min(this.place, items.length - 1));
    const press = (selector, label, key, ...stroke) => button(selector, label, key, () => this.onKey(...stroke));
    const done = pending ? press("button", "Done anyway", "Shift D", "d", true) : press("button.primary", "Done", "D", "d");
    redraw(this.node, [items, this.place, component.state.labels.map(({ id }) => id), component.state.done], () => [
      el("header", {}, el("h2", {}, pending ? counted(pending, "unresolved warning") : "No unresolved warnings")),
      el("ul.list", { role: "listbox", "aria-label": "Warnings" }, items.map((warning, place) => this.row(warning, place))),
      el("footer", {}, press("button", "Close", "Esc", "escape"), !component.state.done && done),
    ]);
    this.node.querySelector("[aria-selected=true]").scrollIntoView({ block: "nearest" });
  }

  row(warning, place) {
    const focused = place === this.place;
    const onclick = () => {
      this.place = place;
      this.draw();
    };
    const remedy = ([label], n) => button("button.remedy", el("span", {}, label), n < 9 && String(n + 1), () => this.onKey(String(n + 1)));
    const override = warning.key && button("button.remedy", "Override with a reason", "V", () => this.onKey("v"));
    return el(
      "li.row.warning",
      { role: "option", "aria-selected": String(focused), "data-kind": warning.kind, onclick },
      el(warning.reason ? "span.tag" : "span.tag.warn", {}, warning.title),
      el("p", {}, warning.message),
      warning.reason && el("p.muted", {}, `Overridden: ${warning.reason}`),
      focused && !warning.reason && this.component.editable && [this.remedies(warning).map(remedy), override],
    );
  }

  // D alone never passes a warning, so that no run of keys finishes a document unseen.
  onKey(key, shift = false) {
    const { component } = this;
    const warning = this.items[this.place];
    const mendable = warning && !warning.reason && !component.busy && component.editable;
    if (key === "escape" || key === "w") this.open = false;
    else if (opensBox(key)) component.keys.droppedAt = Date.now(); // The digits of a code are no remedies.
    else if (key === "j" || key === "k") this.place += key === "j" ? 1 : -1;
    else if (key === "u") component.undo();
    else if (key === "d" && !component.busy) component.finish(shift);
    else if (key === "v" && mendable && warning.key) component.override(warning);
    else if (/^[1-9]\d*$/.test(key) && mendable) this.remedies(warning)[key - 1]?.[1]();
    else if (key.length > 1) return false;
    component.layout.draw();
    return true;
  }
}
