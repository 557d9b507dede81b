// The keyboard. Keys typed ahead of a search's results are kept, and played when those arrive.
const keyList = ({ principal, side, complete, extension }) => [
  ["A or Enter", "Accept the suggestion"],
  ["X", "Reject it, or remove a label"],
  ["J K or ↓ ↑", "Move through the suggestions and labels"],
  ["L", "Jump between the suggestions and the labels"],
  ["M", "Show more suggestions, or fewer"],
  ["V", "Show what the text denies or says of a relative"],
  ["B N", "Accept a broader or narrower concept instead"],
  ["R", "Add a related concept"],
  ["/", "Search and add any concept; Tab there opens the alphabetic index"],
  ["→ ←", "Go to the next or the previous mention"],
  [". ,", "Go to the next or the previous section"],
  ["Y", "Confirm the mention as your own mark"],
  ["Z or Delete", "Remove a wrong mention"],
  ["E", "Select words, with the arrows and Shift"],
  ["F", "Find in the text; Tab marks the hit"],
  ["I", "Fold the notes, or show them"],
  ["< >", "Make the text narrower or wider"],
  ["[ ]", "Move a label earlier or later"],
  principal && ["P", `Mark the ${principal}, or confirm the proposed one`],
  extension && ["N", `Take another ${extension}`],
  side && ["T", `Take the ${side} that the text states`],
  complete && ["Shift A", `Accept a code that is not ${complete} as it is`],
  ["W", "Show the warnings"],
  ["C", "Confirm every machine-assigned label"],
  ["U", "Undo, also after moving on"],
  ["D", "Done: the labels are complete"],
  ["O", "Reopen a finished document"],
  ["S", "Skip to the end of the queue"],
  ["H", "Put on hold with a comment, or resume"],
  ["G", "Show the labels on the taxonomy graph"],
].filter(Boolean);
const SAME_AS = { ArrowDown: "j", ArrowUp: "k", Enter: "a", Delete: "z" };
// These leave the passage that is proposed for a new label on view.
const ABOUT_THE_TEXT = ["arrowleft", "arrowright", ..."yzefi<>?.,"];
const REPEATING = ["arrowleft", "arrowright", ..."jk<>.,"];
const PAUSE_MS = 800;

// Whether the keys after this one are typed into a box, and are no commands.
const opensBox = (key) => ["/", "f", "F"].includes(key);

class Keys {
  constructor(component) {
    this.component = component;
    this.ahead = [];
  }

  // Returns false for a key that is not ours.
  act(key, shift = false) {
    const { component } = this;
    const { state, picker, labelling, mentions, layout } = component;
    const card = state.focused;
    const position = state.labels.indexOf(card);
    const browse = (mode, from, insteadOf) => {
      if (component.mayChange()) picker.open(mode, from, insteadOf);
      else if (mode === "search") this.droppedAt = Date.now(); // The O or D of a word is no command.
    };
    const actions = {
      a: () => card && (shift ? labelling.accept(card) : labelling.choose(card)),
      x: () => card && labelling.reject(card),
      j: () => component.move(1),
      k: () => component.move(-1),
      l: () => component.focusOn((position >= 0 ? state.ranked : state.labels)[0]?.id),
      m: () => (state.unfolded = !state.unfolded),
      v: () => component.absent.toggle(),
      b: () => card && browse("broader", card, card),
      n: () => (card?.extension ? component.chooseExtension(card) : card && browse(card.narrower ? "narrower" : "beside", card, card)),
      r: () => card && browse("related", card),
      "/": () => browse("search"),
      "[": () => card && labelling.place(card, position - 1),
      "]": () => card && labelling.place(card, position + 1),
      p: () => component.actions.principal && component.markPrincipal(),
      t: () => card?.sided && labelling.choose(card.sided, card),
      w: () => component.checklist.show(),
      c: () => labelling.confirmAll(),
      d: () => component.finish(),
      o: () => state.done && component.record("reopen", {}, () => (state.done = false)),
      s: () => component.skip(),
      h: () => component.holdOrResume(),
      g: () => component.view.graph && component.leave("taxonomy"),
      arrowright: () => mentions.step(1),
      arrowleft: () => mentions.step(-1),
      ".": () => component.sections.step(1),
      ",": () => component.sections.step(-1),
      y: () => mentions.mayDecide() && labelling.confirm(mentions.current),
      z: () => mentions.mayDecide() && labelling.unmark(),
      e: () => component.selection.begin(),
      f: () => component.find.show(),
      i: () => layout.foldNotes(!layout.notesFolded),
      "<": () => layout.columns.grow(-1),
      ">": () => layout.columns.grow(1),
      "?": () => layout.help.showModal(),
      ...(state.proposed && { escape: () => {} }),
    };
    if (key === "u") component.undo();
    else if (!Object.hasOwn(actions, key)) return false;
    else if (component.shown && !component.busy) {
      if (!ABOUT_THE_TEXT.includes(key)) state.proposed = null;
      actions[key]();
    }
    layout.draw();
    return true;
  }

  onKey(event) {
    const { picker, find, selection, layout, prompt } = this.component;
    // Some keyboards type [ and ] with AltGr or Option.
    const shortcut = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(event.key));
    if (shortcut || event.isComposing || event.key === "Shift") return;
    if (layout.help.open || prompt.node.open) return event.stopPropagation();
    const target = event.composedPath()[0];
    const typing = target.matches?.("input, textarea, select, [contenteditable], [role=dialog] *, [role=menu] *");
    const elsewhere = typing && ![picker.input, find.input, prompt.input].includes(target); // A closed prompt keeps the focus for a frame.
    if (elsewhere || (event.key === "Enter" && target.matches?.("button, a"))) return;
    const box = picker.query ? picker.input : find.open ? find.input : null;
    const scrolling = /^Arrow(Up|Down)/.test(event.key) && target.matches?.(".text:focus-visible, .why:focus-visible");
    if (scrolling && !box && !selection.active) return;
    if (/^(Arrow|Enter)/.test(event.key) && target.matches?.(".splitter") && !selection.active) return;
    const ours = this.keepsAhead(event) || this.press(event);
    if (ours) event.preventDefault();
    // After a click elsewhere a letter would be lost, and Enter would take the unfiltered first row.
    else if (event.key.length === 1 || event.key === "Backspace") box?.focus();
    if (ours || box) event.stopPropagation(); // Streamlit has shortcuts of its own.
  }

  // No key decides on a suggestion that has not been on view, but a search may be typed ahead.
  keepsAhead({ key, shiftKey, repeat }) {
    if (Date.now() - this.droppedAt < PAUSE_MS) {
      this.droppedAt = Date.now();
      return true;
    }
    const keeps = this.ahead.length > 0 || this.component.picker.entered || (this.component.busy && opensBox(key));
    if (keeps && key === "Escape") {
      if (this.component.client.down) this.component.problem = "The search was cancelled, with the keys typed after it.";
      this.ahead = [];
      return false;
    }
    if (keeps) {
      this.ahead.push({ key, shiftKey, repeat, unseen: this.component.busy });
      this.component.layout.draw();
    }
    return keeps;
  }

  // A search meant for the next document, and the rest of it until a pause, must not act here.
  dropAhead() {
    if (this.ahead.length) {
      this.droppedAt = Date.now();
      this.component.problem = `${this.component.problem ?? ""} What you typed ahead was not applied.`.trim();
      this.component.layout.draw();
    }
    this.ahead = [];
  }

  catchUp() {
    const { component } = this;
    while (this.ahead.length && !component.picker.entered && !(component.busy && opensBox(this.ahead[0].key))) {
      const stroke = this.ahead.shift();
      const isCommand = !component.picker.query && !component.find.open && !component.prompt.node.open;
      if (isCommand && opensBox(stroke.key) && (!component.shown || (stroke.key === "/" && !component.mayChange()))) return this.dropAhead();
      if (isCommand && stroke.unseen && /^([axtcyzp]|enter|delete)$/i.test(stroke.key)) continue;
      if (component.prompt.node.open) component.prompt.type(stroke.key);
      else if (this.press(stroke)) continue;
      else if (component.picker.query) component.picker.type(stroke.key);
      else if (component.find.open) component.find.type(stroke.key);
    }
  }

  press(stroke) {
    const { picker, find, selection, checklist } = this.component;
    if (picker.query) return picker.onKey(stroke);
    if (find.open) return find.onKey(stroke);
    if (selection.active && selection.onKey(stroke)) return true;
    const key = SAME_AS[stroke.key] ?? stroke.key.toLowerCase();
    if (stroke.repeat && !REPEATING.includes(key)) return key.length === 1; // A held key decides once.
    return checklist.open ? checklist.onKey(key, stroke.shiftKey) : this.act(key, stroke.shiftKey);
  }
}

// What a key would have done to a text box.
function typeInto(input, key) {
  if (key === "Backspace") input.value = input.value.slice(0, -1);
  else if (key.length === 1) input.value += key;
}
