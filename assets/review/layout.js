// The component's frame, and drawing the component's state into it.
const ENGINE_NAMES = { combined: "Combined", "meta-lmtc": "Meta-LMTC", tamlec: "TAMLEC" };
const NOTES_FOLDED = "lmtc-notes-folded";

function languageName(code) {
  try {
    return new Intl.DisplayNames([code, "en"], { type: "language" }).of(code);
  } catch {
    return code; // A taxonomy may tag its labels with anything.
  }
}

function menu(label, values, chosen, describe, choose) {
  const options = values.map((value) => el("option", { value, selected: value === chosen && "" }, describe(value)));
  const onchange = (event) => {
    event.target.blur();
    choose(event.target.value);
  };
  return values.length > 1 && el("select", { "aria-label": label, title: label, onchange }, options);
}

class Layout {
  constructor(component) {
    this.component = component;
    this.text = new DocumentView();
    this.bar = new TextBar(component);
    for (const part of ["about", "progress", "source", "tools", "moves", "reach", "notice", "alerts"]) this[part] = el(`.${part}`);
    this.saved = el("span.saved", { role: "status" });
    this.problem = el(".problem", { role: "alert" });
    this.offline = el(".offline", { role: "status" });
    this.spoken = el(".spoken", { "aria-live": "polite" });
    this.why = el("section.why", { tabindex: 0, "aria-label": "Evidence and notes" });
    this.suggestions = el("ul.list.suggestions", { role: "listbox", "aria-label": "Suggestions" });
    this.labelsHead = el("header");
    this.labels = el("ol.labels", { role: "listbox", "aria-label": "Labels" });
    this.refused = el("ul.rejected", { hidden: "" });
    this.finished = el(".finished", { hidden: "" });
    this.keys = el("dl");
    const close = button("button", "Close", "Esc", () => this.help.close());
    this.help = el("dialog.help", {}, el("header", {}, el("h2", {}, "Keys"), close), this.keys);
    const notes = new Splitter("notes", "Height of the notes", this.why, { least: 8, most: 65 });
    const heading = el("header", {}, this.about, component.language.menu, this.reach, this.progress);
    const left = el(".pane.left", {}, heading, this.notice, component.language.lack, component.sections.node, this.text.node, notes.node, this.bar.node, component.find.node, this.why);
    const decided = el("section.decided", {}, this.labelsHead, el(".scroll", {}, this.labels, this.refused), this.alerts);
    this.columns = new Splitter("text", "Width of the text", left, { across: true, least: 35, most: 68 });
    const right = el(
      ".pane.right",
      {},
      el("header", {}, el("h2", {}, "Suggestions"), this.source),
      el(".stack", {}, this.suggestions, component.absent.node, this.tools, component.checklist.node, component.picker.node),
      new Splitter("labels", "Height of the labels", decided, { least: 10, most: 62 }).node,
      decided,
      el("footer", {}, this.saved, this.moves),
    );
    this.panes = el(".panes", {}, left, this.columns.node, right);
    // It takes the focus of a click, or the next key would make Streamlit draw a frame around the page.
    this.node = el(".component", { tabindex: -1 }, this.offline, this.problem, this.panes, this.finished, this.help, component.prompt.node, this.spoken);
    this.foldNotes(localStorage.getItem(NOTES_FOLDED) === "true");
  }

  foldNotes(folded) {
    this.notesFolded = folded;
    this.node.classList.toggle("notes-folded", folded);
    localStorage.setItem(NOTES_FOLDED, folded);
  }

  showLabel(card) {
    Array.from(this.labels.children).find(({ dataset }) => dataset.id === card.id)?.scrollIntoView({ block: "nearest" });
  }

  press(selector, label, key, enabled = true) {
    const action = () => {
      if (this.component.picker.query) this.component.picker.close();
      this.component.leaveText();
      this.component.keys.act(key.toLowerCase());
    };
    return button(selector, label, key, action, { disabled: !enabled && "" });
  }

  draw() {
    const { component } = this;
    const { view, shown, state, client } = component;
    const unsaved = component.outbox.events.length;
    this.node.dataset.document = component.waiting ? "" : (shown?.id ?? "");
    this.node.dataset.unsaved = unsaved;
    this.node.dataset.ranked = client.answered === client.turn;
    this.node.setAttribute("aria-busy", String(component.busy));
    this.drawSaved();
    fill(this.problem, component.blocked ?? component.problem);
    this.panes.hidden = !shown;
    this.finished.hidden = Boolean(shown) || component.waiting;
    if (!shown) return view && this.drawFinished();

    this.node.classList.toggle("final", !component.editable);
    this.drawHeading();
    component.language.draw();
    this.drawSource();
    this.drawSuggestions();
    component.absent.draw();
    this.drawLabels();
    this.drawButtons();
    component.checklist.draw();
    const focused = component.picker.focused ?? component.mentions.subject;
    const mentions = focused ? component.mentions.of(focused) : [];
    const current = focused && component.mentions.currentOf(focused, mentions);
    const phrases = component.phrases.of(focused);
    redraw(this.why, [focused, current, mentions.length, phrases], () => details(focused, mentions, current, phrases, component));
    if (this.explained !== focused?.id) this.why.scrollTop = 0;
    this.explained = focused?.id;
    const selected = !component.picker.query && component.selection.words;
    const spoken = selected ? this.text.quote(selected) : focused && `${focused.code} ${focused.label}${current ? `: ${this.text.quote(current)}` : ""}`;
    redraw(this.spoken, spoken ?? "", () => spoken);
    component.find.draw();
    this.bar.draw();
    component.mentions.draw();
    if (this.followed !== state.focus) this.node.querySelector(":is(.suggestion, .absent, .chosen)[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
    this.followed = state.focus;
    redraw(this.keys, component.actions, () => keyList(component.actions).map(([key, action]) => fact(key, action)));
  }

  drawSaved() {
    const { outbox, searches, picker, keys, client, finishing, waiting } = this.component;
    const unsaved = outbox.events.length;
    const searching = searches.all.length > 0 || picker.entered || keys.ahead.length > 0 || (client.down && picker.pending);
    const saving = client.down ? `${unsaved} kept in this browser` : `Saving ${unsaved}…`;
    fill(this.saved, unsaved ? saving : searching ? "Search waiting…" : finishing ? "Checking…" : "Saved");
    const notes = [
      "The server cannot be reached. Your decisions are kept in this browser, and saved when it is back.",
      searches.all.length > 0 && `Searches that wait for it: ${searches.summary}.`,
      picker.pending && "This list needs it: type what you want and press Enter, and the search waits too.",
      finishing && "Done waits for its checks; U takes that back.",
      waiting && "The next document comes then.",
    ];
    redraw(this.offline, client.down && notes, () => client.down && notes.filter(Boolean).join(" "));
  }

  drawHeading() {
    const { view, shown, state } = this.component;
    const { done, total } = view.progress;
    const meter = el("progress", { value: done, max: total, "aria-label": "Documents done" });
    if (view.auditing) fill(this.progress, `Labels probably missing: ${counted(view.doubted, "document")}`);
    else fill(this.progress, `${done.toLocaleString()} of ${total.toLocaleString()} done`, meter);
    const held = state.hold !== null;
    fill(
      this.about,
      state.done ? el("span.tag.done", {}, "Done") : held ? el("span.tag.warn", {}, "On hold") : el("span.tag", {}, "Open"),
      el("span.id", {}, shown.id),
      shown.fictional && el("span.muted", {}, "fictional"),
      view.double && el("span.tag", { title: "Another curator labels it too, and neither sees the other's work." }, "Double review"),
    );
    redraw(this.notice, [view.readOnly, state.hold, view.auditing && state.done], () => {
      if (view.readOnly) return el("span", {}, view.readOnly);
      if (view.auditing && state.done) return el("span", {}, "O reopens it to decide on the marked concepts. D goes on to the next.");
      return held && [el("span", {}, `On hold: ${state.hold}`), this.press("button", "Resume", "H")];
    });
  }

  drawSource() {
    const { component } = this;
    const { engine, engines, model, calibrated, notes, language, languages, blind } = component.view;
    redraw(this.source, [engine, engines, model, calibrated, notes, language, languages, blind], () => {
      const scores = engine !== "combined" ? "scores only rank" : calibrated ? "calibrated" : "scores not calibrated yet";
      const source = `${model ? `Model ${model}` : notes.length ? "No model" : "No model trained"} · ${scores}`;
      const ranking = [
        notes.length > 0 && el("span.tag.warn", { title: notes.join("\n") }, notes[0]),
        el("span.muted", { title: source }, source),
        menu("Engine", engines, engine, (e) => ENGINE_NAMES[e], (e) => component.prefer(sessionStorage, "engine", e)),
      ];
      return [
        blind ? el("span.tag", {}, "Blind review") : ranking,
        menu("Language of the concepts", languages, language, languageName, (code) => component.prefer(localStorage, "language", code)),
      ];
    });
  }

  drawSuggestions() {
    const { component } = this;
    const { likely, ranked, focus, unfolded, cutOff } = component.state;
    const { blind } = component.view;
    const folded = ranked.length - likely.length;
    redraw(this.suggestions, [likely, folded, focus, unfolded, blind], () => {
      const why = blind ? "This document is reviewed blind, to measure the suggestions fairly." : "No suggestions.";
      if (!likely.length) return el("li.hint.muted", {}, `${why} Press / to search the taxonomy.`);
      const more = unfolded ? "Fewer" : folded > 0 && `${folded} more below ${percent(cutOff)}`;
      return [
        likely.map((card) => suggestionRow(card, card.id === focus, component)),
        more && el("li.hint", {}, this.press("button.link", more, "M")),
      ];
    });
  }

  drawLabels() {
    const { component } = this;
    const { labels, rejected, focus, principal, unresolved, unconfirmed } = component.state;
    const proposal = component.editable && component.state.likelyPrincipal;
    const supports = labels.map((card) => support(card, component));
    redraw(this.labels, [labels, supports, focus, principal, proposal?.id, unresolved], () =>
      labels.length ? labels.map((card, position) => labelRow(card, position, supports[position], component)) : el("li.muted", {}, "None yet"),
    );
    redraw(this.refused, rejected, () => rejected.map((card) => rejectedRow(card, component)));
    const toggle = () => {
      this.refused.hidden = !this.refused.hidden;
      this.refused.scrollIntoView({ block: "nearest" });
    };
    const unmarked = component.actions.principal && labels.length > 0 && !principal;
    const onOther = labels.some((card) => card.id === focus && card !== proposal); // There P marks that one.
    const question = proposal && el("span", {}, "☆ ", el("b", {}, proposal.code || proposal.label), ` as ${component.actions.principal}?`);
    redraw(this.labelsHead, [labels.length, rejected.length, unmarked, proposal?.id, proposal?.label, onOther], () => [
      el("h2", {}, "Labels", labels.length > 0 && el("span.count", {}, labels.length)),
      proposal ? principalButton("", question, !onOther && "P", proposal, component) : unmarked && el("span.muted", {}, `No ${component.actions.principal}: select a code and press P`),
      el("span", {}, rejected.length > 0 && button("button.link", `${rejected.length} rejected`, null, toggle)),
    ]);
    const { items, pending } = component.checklist;
    redraw(this.alerts, [items, unconfirmed.length], () => {
      if (unconfirmed.length) return this.press("button.alert", `Confirm ${counted(unconfirmed.length, "machine-assigned label")}`, "C");
      if (!pending) return items.length > 0 && this.press("button.link", counted(items.length, "overridden warning"), "W");
      return this.press("button.alert", [el("b", {}, counted(pending, "warning")), el("span", {}, items[0].message)], "W");
    });
  }

  drawButtons() {
    const { state, view, actions, canUndo, locked, editable } = this.component;
    const { focused, labels, done, hold } = state;
    const position = labels.indexOf(focused);
    const related = focused?.related?.length > 0;
    const narrower = focused?.extension ? actions.extension : "Narrower";
    redraw(this.tools, [Boolean(focused), narrower, position, labels.length, related, view.graph, editable], () => [
      editable ? this.press("button", "Search", "/") : this.press("button", "Graph", "G", view.graph),
      editable && position < 0 && [
        this.press("button", "Broader", "B", Boolean(focused)),
        this.press("button", narrower, "N", Boolean(focused)),
        !actions.principal && this.press("button", "Related", "R", related),
        this.press("button", "Graph", "G", view.graph),
      ],
      editable && position >= 0 && [
        this.press("button", "Earlier", "[", position > 0),
        this.press("button", "Later", "]", position < labels.length - 1),
        actions.principal ? this.press("button", "Principal", "P") : this.press("button", "Related", "R", related),
        this.press("button", narrower, "N"),
      ],
      this.press("button", "Keys", "?"),
    ]);
    redraw(this.reach, editable, () => [this.press("button", "Find", "F"), editable && this.press("button", "Select", "E")]);
    redraw(this.moves, [done, canUndo, locked, hold], () => [
      this.press("button", "Undo", "U", canUndo),
      !locked && done && this.press("button", "Reopen", "O"),
      !locked && !done && [hold === null && this.press("button", "Hold", "H"), this.press("button", "Skip", "S")],
      this.press("button.primary", done || locked ? "Next" : "Done", "D"),
    ]);
  }

  drawFinished() {
    const { component } = this;
    const { auditing, progress, held } = component.view;
    const open = progress.total - progress.done;
    const [title, advice] = auditing
      ? ["No more labels in doubt", "You have seen every finished document with a label probably missing."]
      : open
        ? ["Nothing is waiting for you", `${counted(open, "open document")}: on hold, or with another curator.`]
        : ["Every document is done", "Export the labels or add more documents, or train a model on what you have decided."];
    redraw(this.finished, [title, advice, held, component.canUndo], () => [
      el("h1", {}, title),
      el("p.muted", {}, advice),
      held.map(({ id, hold }) => button("button.link", `${id}, on hold: ${hold}`, null, () => component.open(id))),
      el(
        ".moves",
        {},
        component.canUndo && button("button", "Undo", "U", () => component.undo()),
        open && !auditing ? button("button", "Look again", null, () => component.open(null)) : button("button", "Training", null, () => component.leave("training")),
        button("button.primary", "Documents", null, () => component.leave("documents")),
      ),
    ]);
  }
}
