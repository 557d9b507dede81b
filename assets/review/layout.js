// The desk's frame, and drawing the desk's state into it.
const KEYS = [
  ["A or Enter", "Accept the suggestion"],
  ["X", "Reject it, or remove a label"],
  ["J K or ↓ ↑", "Move through the suggestions and labels"],
  ["L", "Jump between the suggestions and the labels"],
  ["B N", "Accept a broader or narrower concept instead"],
  ["/", "Search and add any concept"],
  ["U", "Undo, also after moving on"],
  ["D", "Done: the labels are complete"],
  ["O", "Reopen a finished document"],
  ["S", "Skip to the end of the queue"],
  ["G", "Show the labels on the taxonomy graph"],
];
const ENGINE_NAMES = { combined: "Combined", "meta-lmtc": "Meta-LMTC", tamlec: "TAMLEC" };

class Layout {
  constructor(desk) {
    this.desk = desk;
    this.text = new DocumentView();
    for (const part of ["about", "progress", "source", "tools", "moves"]) this[part] = el(`.${part}`);
    this.saved = el("span.saved", { role: "status" });
    this.problem = el(".problem", { role: "alert" });
    this.spoken = el(".spoken", { "aria-live": "polite" });
    this.why = el("section.why", { "aria-label": "Evidence" });
    this.suggestions = el("ul.list.suggestions", { role: "listbox", "aria-label": "Suggestions" });
    this.labelsHead = el("header");
    this.labels = el("ul.labels", { role: "listbox", "aria-label": "Labels" });
    this.refused = el("ul.rejected", { hidden: "" });
    this.finished = el(".finished", { hidden: "" });
    const keys = KEYS.map(([key, action]) => [el("dt", {}, key), el("dd", {}, action)]);
    const close = button("button", "Close", "Esc", () => this.help.close());
    this.help = el("dialog.help", {}, el("header", {}, el("h2", {}, "Keys"), close), el("dl", {}, keys));
    const left = el(".pane.left", {}, el("header", {}, this.about, this.progress), this.text.node, this.why);
    const right = el(
      ".pane.right",
      {},
      el("header", {}, el("h2", {}, "Suggestions"), this.source),
      this.suggestions,
      this.tools,
      el("section.decided", {}, this.labelsHead, el(".scroll", {}, this.labels, this.refused)),
      el("footer", {}, this.saved, this.moves),
      desk.picker.node,
    );
    this.panes = el(".panes", {}, left, right);
    this.node = el(".desk", {}, this.problem, this.panes, this.finished, this.help, this.spoken);
  }

  // Redraw a part only when its content changes: a button replaced under the mouse loses its click.
  part(node, content, draw) {
    const drawn = JSON.stringify(content);
    if (node.drawn !== drawn) fill(node, draw());
    node.drawn = drawn;
  }

  draw() {
    const { desk } = this;
    const { view, shown } = desk;
    const unsaved = desk.outbox.events.length;
    this.node.dataset.document = desk.waiting ? "" : (shown?.id ?? "");
    this.node.dataset.unsaved = unsaved;
    this.node.setAttribute("aria-busy", String(desk.waiting));
    fill(this.saved, unsaved ? `Saving ${unsaved}…` : "Saved");
    fill(this.problem, desk.blocked ?? desk.problem);
    this.panes.hidden = !shown;
    this.finished.hidden = Boolean(shown) || desk.waiting;
    if (!shown) return this.drawFinished();

    const { done, total } = view.progress;
    const meter = el("progress", { value: done, max: total, "aria-label": "Documents done" });
    fill(this.progress, `${done.toLocaleString()} of ${total.toLocaleString()} done`, meter);
    fill(
      this.about,
      el(desk.done ? "span.tag.done" : "span.tag", {}, desk.done ? "Done" : "Open"),
      el("span.id", {}, shown.id),
      shown.fictional && el("span.muted", {}, "fictional"),
    );
    this.drawSource();
    this.drawLists();
    this.drawButtons();
    const { focused } = desk;
    this.part(this.why, focused ?? null, () => evidence(focused, desk));
    this.part(this.spoken, focused?.id ?? null, () => focused && `${focused.code} ${focused.label}`);
    this.text.mark(focused, desk.labels);
  }

  drawSource() {
    const { engine, engines, model, calibrated, notes } = this.desk.view;
    this.part(this.source, [engine, engines, model, calibrated, notes], () => {
      const options = engines.map((e) => el("option", { value: e, selected: e === engine && "" }, ENGINE_NAMES[e]));
      const onchange = (event) => {
        event.target.blur();
        this.desk.useEngine(event.target.value);
      };
      const scores = engine !== "combined" ? "scores only rank" : calibrated ? "calibrated" : "scores not calibrated yet";
      return [
        notes.length > 0 && el("span.tag.warn", { title: notes.join("\n") }, notes[0]),
        el("span.muted", {}, `${model ? `Model ${model}` : "No model trained"} · ${scores}`),
        engines.length > 1 && el("select", { "aria-label": "Engine", onchange }, options),
      ];
    });
  }

  drawLists() {
    const { desk } = this;
    const { suggestions, labels, rejected, focus } = desk;
    const none = el("li.hint.muted", {}, "No suggestions. Press / to search the taxonomy.");
    this.part(this.suggestions, [suggestions, focus], () =>
      suggestions.length ? suggestions.map((card) => suggestionRow(card, card.id === focus, desk)) : none,
    );
    this.part(this.labels, [labels, focus], () =>
      labels.length ? labels.map((card) => labelRow(card, card.id === focus, desk)) : el("li.muted", {}, "None yet"),
    );
    this.part(this.refused, rejected, () => rejected.map((card) => rejectedRow(card, desk)));
    const toggle = () => {
      this.refused.hidden = !this.refused.hidden;
      this.refused.scrollIntoView({ block: "nearest" });
    };
    this.part(this.labelsHead, [labels.length, rejected.length], () => [
      el("h2", {}, "Labels", labels.length > 0 && el("span.count", {}, labels.length)),
      rejected.length > 0 && button("button.link", `${rejected.length} rejected`, null, toggle),
    ]);
    if (this.followed !== focus) this.node.querySelector(".right [aria-selected=true]")?.scrollIntoView({ block: "nearest" });
    this.followed = focus;
  }

  drawButtons() {
    const { desk } = this;
    const press = (selector, label, key, enabled = true) =>
      button(selector, label, key, () => desk.act(key.toLowerCase()), { disabled: !enabled && "" });
    const focused = Boolean(desk.focused);
    this.part(this.tools, focused, () => [
      press("button", "Search", "/"),
      press("button", "Broader", "B", focused),
      press("button", "Narrower", "N", focused),
      press("button", "Graph", "G"),
      press("button", "Keys", "?"),
    ]);
    this.part(this.moves, [desk.done, desk.canUndo], () => [
      press("button", "Undo", "U", desk.canUndo),
      desk.done ? press("button", "Reopen", "O") : press("button", "Skip", "S"),
      press("button.primary", desk.done ? "Next" : "Done", "D"),
    ]);
  }

  drawFinished() {
    const { desk } = this;
    this.part(this.finished, desk.canUndo, () => [
      el("h1", {}, "Every document is done"),
      el("p.muted", {}, "Export the labels or add more documents, or train a model on what you have decided."),
      el(
        ".moves",
        {},
        desk.canUndo && button("button", "Undo", "U", () => desk.undo()),
        button("button", "Training", null, () => desk.leave("training")),
        button("button.primary", "Documents", null, () => desk.leave("documents")),
      ),
    ]);
  }
}
