// The warnings on a document's labels, each with the ways to resolve it.
const WARNING_TITLES = {
  "not-billable": "Not billable",
  "seventh-character": "Seventh character",
  excludes1: "Excludes1",
  "code-first": "Code first",
  "use-additional": "Use additional code",
  "cannot-lead": "Cannot be principal",
  ancestor: "Broader and narrower",
  machine: "Machine-assigned",
};

class Checklist {
  constructor(desk) {
    Object.assign(this, { desk, open: false, place: 0 });
    this.node = el("section.checklist", { hidden: "", "aria-label": "Warnings" });
  }

  // Unresolved first. Marking done drops machine-assigned labels, so they count as a warning.
  get items() {
    const { unresolved, warnings, unconfirmed } = this.desk.sheet;
    const message = `Marking done drops the ${counted(unconfirmed.length, "machine-assigned label")} not yet confirmed.`;
    const machine = unconfirmed.length ? [{ kind: "machine", message, concepts: [] }] : [];
    return [...machine, ...unresolved, ...warnings.filter((warning) => warning.reason)];
  }

  get pending() {
    return this.items.filter((warning) => !warning.reason).length;
  }

  // The label that the focused warning is about.
  get focused() {
    const concept = this.open && this.items[this.place]?.concepts[0];
    return this.desk.sheet.labels.find(({ id }) => id === concept);
  }

  show() {
    Object.assign(this, { open: this.items.length > 0, place: 0 });
  }

  remedies(warning) {
    const { desk } = this;
    if (warning.kind === "machine") return [["Confirm them all", () => desk.confirmAll()]];
    const named = warning.concepts.map((id) => desk.sheet.labels.find((card) => card.id === id)).filter(Boolean);
    const each = (cards, verb, action) => cards.map((card) => [[`${verb} `, name(card, false)], () => action(card)]);
    switch (warning.kind) {
      case "not-billable":
      case "seventh-character":
        return each(named.filter(leadsDown), "Complete", (card) => desk.choose(card));
      case "cannot-lead":
        if (desk.sheet.principal) return each(named, "Unmark", (card) => desk.markPrincipal(card));
        return each(named, "Put last:", (card) => desk.place(card, desk.sheet.labels.length - 1));
      case "code-first":
      case "use-additional":
        return [
          ...each(warning.choices, "Add", (card) => desk.choose(card)),
          ["Search for a code", () => desk.picker.open("search")],
        ];
      default:
        return each(named, "Remove", (card) => desk.reject(card));
    }
  }

  draw() {
    const { desk, items, pending } = this;
    this.open &&= items.length > 0;
    this.node.hidden = !this.open;
    if (!this.open) return;
    this.place = Math.max(0, Math.min(this.place, items.length - 1));
    const press = (selector, label, key, ...stroke) => button(selector, label, key, () => this.onKey(...stroke));
    const done = pending ? press("button", "Done anyway", "Shift D", "d", true) : press("button.primary", "Done", "D", "d");
    redraw(this.node, [items, this.place, desk.sheet.labels.map(({ id }) => id), desk.sheet.done], () => [
      el("header", {}, el("h2", {}, pending ? counted(pending, "unresolved warning") : "No unresolved warnings")),
      el("ul.list", { role: "listbox", "aria-label": "Warnings" }, items.map((warning, place) => this.row(warning, place))),
      el("footer", {}, press("button", "Close", "Esc", "escape"), !desk.sheet.done && done),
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
      el(warning.reason ? "span.tag" : "span.tag.warn", {}, WARNING_TITLES[warning.kind] ?? warning.kind),
      el("p", {}, warning.message),
      warning.reason && el("p.muted", {}, `Overridden: ${warning.reason}`),
      focused && !warning.reason && this.desk.editable && [this.remedies(warning).map(remedy), override],
    );
  }

  // D alone never passes a warning, so that no run of keys finishes a document unseen.
  onKey(key, shift = false) {
    const { desk } = this;
    const warning = this.items[this.place];
    const mendable = warning && !warning.reason && !desk.busy && desk.editable;
    if (key === "escape" || key === "w") this.open = false;
    else if (key === "/") desk.keys.droppedAt = Date.now(); // The digits of a code are no remedies.
    else if (key === "j" || key === "k") this.place += key === "j" ? 1 : -1;
    else if (key === "u") desk.undo();
    else if (key === "d" && !desk.busy) desk.finish(shift);
    else if (key === "v" && mendable && warning.key) desk.override(warning);
    else if (/^[1-9]\d*$/.test(key) && mendable) this.remedies(warning)[key - 1]?.[1]();
    else if (key.length > 1) return false;
    desk.layout.draw();
    return true;
  }
}
