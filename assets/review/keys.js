// The keyboard. Keys typed ahead of a search's results are kept, and played when those arrive.
const KEYS = [
  ["A or Enter", "Accept the suggestion"],
  ["X", "Reject it, or remove a label"],
  ["J K or ↓ ↑", "Move through the suggestions and labels"],
  ["L", "Jump between the suggestions and the labels"],
  ["M", "Show more suggestions, or fewer"],
  ["B N", "Accept a broader or narrower concept instead"],
  ["R", "Add a related concept"],
  ["/", "Search and add any concept"],
  ["[ ]", "Move a label earlier or later"],
  ["P", "Mark the principal diagnosis", "icd"],
  ["T", "Take the side that the text states", "icd"],
  ["Shift A", "Accept a code that is not billable as it is", "icd"],
  ["W", "Show the warnings"],
  ["C", "Confirm every machine-assigned label"],
  ["U", "Undo, also after moving on"],
  ["D", "Done: the labels are complete"],
  ["O", "Reopen a finished document"],
  ["S", "Skip to the end of the queue"],
  ["H", "Put on hold with a comment, or resume"],
  ["G", "Show the labels on the taxonomy graph"],
];
const SAME_AS = { ArrowDown: "j", ArrowUp: "k", Enter: "a" };
const PAUSE_MS = 800;

class Keys {
  constructor(desk) {
    this.desk = desk;
    this.ahead = [];
  }

  // Returns false for a key that is not ours.
  act(key, shift = false) {
    const { desk } = this;
    const { sheet, picker } = desk;
    const card = sheet.focused;
    const position = sheet.labels.indexOf(card);
    const browse = (mode, from, insteadOf) => {
      if (desk.mayChange()) picker.open(mode, from, insteadOf);
      else if (mode === "search") this.droppedAt = Date.now(); // The O or D of a word is no command.
    };
    const actions = {
      a: () => card && (shift ? desk.accept(card) : desk.choose(card)),
      x: () => card && desk.reject(card),
      j: () => desk.move(1),
      k: () => desk.move(-1),
      l: () => desk.focusOn((position >= 0 ? sheet.suggestions : sheet.labels)[0]?.id),
      m: () => (sheet.unfolded = !sheet.unfolded),
      b: () => card && browse("broader", card, card),
      n: () => card && browse(card.narrower ? "narrower" : "beside", card, card),
      r: () => card && browse("related", card),
      "/": () => browse("search"),
      "[": () => card && desk.place(card, position - 1),
      "]": () => card && desk.place(card, position + 1),
      p: () => desk.view.icd && position >= 0 && desk.markPrincipal(card),
      t: () => card?.sided && desk.choose(card.sided, card),
      w: () => desk.checklist.show(),
      c: () => desk.confirmAll(),
      d: () => desk.finish(),
      o: () => sheet.done && desk.record("reopen", {}, () => (sheet.done = false)),
      s: () => desk.skip(),
      h: () => desk.holdOrResume(),
      g: () => desk.view.graph && desk.leave("taxonomy"),
      "?": () => desk.layout.help.showModal(),
    };
    if (key === "u") desk.undo();
    else if (!Object.hasOwn(actions, key)) return false;
    else if (desk.shown && !desk.busy) actions[key]();
    desk.layout.draw();
    return true;
  }

  onKey(event) {
    const { picker, layout, prompt } = this.desk;
    // Some keyboards type [ and ] with AltGr or Option.
    const shortcut = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(event.key));
    if (shortcut || event.isComposing || event.key === "Shift") return;
    if (layout.help.open || prompt.node.open) return event.stopPropagation();
    const target = event.composedPath()[0];
    const typing = target.matches?.("input, textarea, select, [contenteditable], [role=dialog] *, [role=menu] *");
    const elsewhere = typing && target !== picker.input && target !== prompt.input; // A closed prompt keeps the focus for a frame.
    if (elsewhere || (event.key === "Enter" && target.matches?.("button, a"))) return;
    if (event.key.startsWith("Arrow") && target.matches?.(".text:focus-visible, .why:focus-visible")) return;
    const ours = this.keepsAhead(event) || this.press(event);
    if (ours) event.preventDefault();
    // After a click elsewhere a letter would be lost, and Enter would take the unfiltered first row.
    else if (picker.query && (event.key.length === 1 || event.key === "Backspace")) picker.input.focus();
    if (ours || picker.query) event.stopPropagation(); // Streamlit has shortcuts of its own.
  }

  // No key decides on a suggestion that has not been on view, but a search may be typed ahead.
  keepsAhead({ key, shiftKey, repeat }) {
    if (Date.now() - this.droppedAt < PAUSE_MS) {
      this.droppedAt = Date.now();
      return true;
    }
    const keeps = this.ahead.length > 0 || this.desk.picker.entered || (this.desk.busy && key === "/");
    if (keeps && key === "Escape") {
      if (this.desk.line.down) this.desk.problem = "The search was cancelled, with the keys typed after it.";
      this.ahead = [];
      return false;
    }
    if (keeps) {
      this.ahead.push({ key, shiftKey, repeat, unseen: this.desk.busy });
      this.desk.layout.draw();
    }
    return keeps;
  }

  // A search meant for the next document, and the rest of it until a pause, must not act here.
  dropAhead() {
    if (this.ahead.length) {
      this.droppedAt = Date.now();
      this.desk.problem = `${this.desk.problem ?? ""} What you typed ahead was not applied.`.trim();
      this.desk.layout.draw();
    }
    this.ahead = [];
  }

  catchUp() {
    const { desk } = this;
    while (this.ahead.length && !desk.picker.entered && !(desk.busy && this.ahead[0].key === "/")) {
      const stroke = this.ahead.shift();
      const isCommand = !desk.picker.query && !desk.prompt.node.open;
      if (isCommand && stroke.key === "/" && (!desk.shown || !desk.mayChange())) return this.dropAhead();
      if (isCommand && stroke.unseen && /^([axtc]|enter)$/i.test(stroke.key)) continue;
      if (desk.prompt.node.open) desk.prompt.type(stroke.key);
      else if (!this.press(stroke) && desk.picker.query) desk.picker.type(stroke.key);
    }
  }

  press(stroke) {
    const { picker, checklist } = this.desk;
    if (picker.query) return picker.onKey(stroke);
    const key = SAME_AS[stroke.key] ?? stroke.key.toLowerCase();
    if (stroke.repeat && key !== "j" && key !== "k") return key.length === 1; // A held key decides once.
    return checklist.open ? checklist.onKey(key, stroke.shiftKey) : this.act(key, stroke.shiftKey);
  }
}

// What a key would have done to a text box.
function typeInto(input, key) {
  if (key === "Backspace") input.value = input.value.slice(0, -1);
  else if (key.length === 1) input.value += key;
}
