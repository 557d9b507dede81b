// The review desk. It applies each key at once to what is on view, and tells the server after.
const RESEND_MS = 3000;

class Desk {
  constructor(root, project) {
    this.project = project;
    this.outbox = new Outbox(project);
    this.picker = new Picker(() => this.lookUp(), (card, old) => this.accept(card, old), () => this.layout.draw());
    this.layout = new Layout(this);
    this.history = []; // This tab's decisions, oldest first, each with the view before it.
    this.show(null);
    this.waiting = true; // ... for another document, and taking no decisions until it is here.
    root.append(this.layout.node);
    this.stop = new AbortController();
    window.addEventListener("keydown", (event) => this.onKey(event), { capture: true, signal: this.stop.signal });
    this.timer = setInterval(() => this.resend(), RESEND_MS / 3);
  }

  // ---- The conversation with the server

  send() {
    this.turn = `${Date.now()}-${Math.random()}`;
    this.sentAt = Date.now();
    this.setStateValue("request", {
      turn: this.turn,
      events: this.outbox.events,
      document: this.waiting ? this.wanted : this.shown?.id,
      have: this.shown?.stamp,
      engine: sessionStorage.getItem(`lmtc-engine-${this.project}`),
      query: this.noLookup ? this.picker.query : null,
      leave: this.leaving,
    });
  }

  async lookUp() {
    const { query } = this.picker;
    const parameters = new URLSearchParams({ project: this.view.folder, ...query });
    try {
      const response = await fetch(`lookup/concepts?${parameters}`);
      if (!response.ok) throw new Error(response.statusText);
      this.picker.receive(await response.json());
    } catch {
      this.noLookup = true;
      this.send();
    }
  }

  resend() {
    if (!this.layout.node.isConnected) return this.close();
    const unanswered = this.outbox.events.length || this.answered !== this.turn;
    if (unanswered && Date.now() - this.sentAt > RESEND_MS) this.send();
  }

  close() {
    this.stop.abort();
    clearInterval(this.timer);
    this.layout.node.remove();
  }

  receive(reply) {
    this.outbox.settle(reply.settled);
    this.blocked = reply.blocked; // Stands until the disk takes the decisions.
    this.problem = reply.refused ?? reply.missing ?? this.problem; // Stands until the next decision.
    const first = this.turn === undefined;
    // A reply to an earlier request lacks the latest decisions, so it must not be drawn.
    if (first ? reply.document?.text !== null : reply.turn === this.turn) {
      this.answered = this.turn;
      this.adopt(reply);
      this.picker.receive(reply.choices);
    }
    // The first request names the document on view, and hands in what a reload left unsaved.
    if (first) {
      this.wanted = reply.document?.id;
      this.send();
    }
    this.layout.draw();
  }

  adopt(reply) {
    this.view = reply;
    const same = reply.document?.stamp === this.shown?.stamp;
    if (!same) this.show(reply.document);
    if (!reply.document || (same && !this.waiting && this.outbox.events.length)) {
      this.waiting = false;
      return;
    }
    // Re-ranking never moves the focused suggestion, or those above it.
    const place = this.waiting || this.reorder ? -1 : this.suggestions.findIndex((card) => card.id === this.focus);
    const decided = new Set([...reply.labels, ...reply.rejected].map((card) => card.id));
    const fresh = new Map(reply.suggestions.map((card) => [card.id, card]));
    const kept = this.suggestions.slice(0, place + 1).filter((card) => !decided.has(card.id));
    const rest = reply.suggestions.filter((card) => !kept.some(({ id }) => id === card.id));
    this.suggestions = [...kept.map((card) => fresh.get(card.id) ?? card), ...rest];
    ({ labels: this.labels, rejected: this.rejected, done: this.done } = reply);
    this.undoable = [...reply.undoable];
    if (this.waiting || this.reorder || !this.focused) this.focus = this.suggestions[0]?.id;
    this.waiting = this.reorder = false;
  }

  show(shown) {
    Object.assign(this, { shown, suggestions: [], labels: [], rejected: [], undoable: [], focus: undefined });
    this.seen = new Map();
    if (shown) this.layout.text.show(shown);
    this.layout.suggestions.scrollTop = 0;
  }

  // ---- Decisions

  get focused() {
    return [...this.suggestions, ...this.labels].find((card) => card.id === this.focus);
  }

  get canUndo() {
    return this.history.length + this.undoable.length > 0;
  }

  record(kind, payload, change) {
    if (this.waiting || !this.shown) return;
    const { suggestions, labels, rejected, focus, done } = this;
    const { model, engine, release } = this.view;
    const event = this.outbox.add(kind, this.shown.id, { ...payload, model, engine, release });
    this.history.push({ event, before: { suggestions, labels, rejected, focus, done } });
    this.problem = null;
    change();
    this.send();
    this.layout.draw();
  }

  // Take cards out of their lists. The focus goes on to the next suggestion, never into the labels.
  take(...cards) {
    const stays = (card) => !cards.some((taken) => taken?.id === card.id);
    const place = this.suggestions.findIndex((card) => card.id === this.focus);
    for (const card of this.suggestions.filter((c) => !stays(c))) this.seen.set(card.id, card.score);
    if (this.focused && !stays(this.focused)) {
      this.focus = (this.suggestions.slice(Math.max(place, 0)).find(stays) ?? this.suggestions.findLast(stays))?.id;
    }
    for (const list of ["suggestions", "labels", "rejected"]) this[list] = this[list].filter(stays);
  }

  about(card) {
    const place = this.suggestions.findIndex(({ id }) => id === card.id);
    return { concept: card.id, ...(place >= 0 && { score: this.suggestions[place].score, rank: place + 1 }) };
  }

  accept(card, insteadOf) {
    const old = insteadOf?.id === card.id ? null : insteadOf;
    if (!old && this.labels.some(({ id }) => id === card.id)) return;
    const about = { ...this.about(card), instead_of: old?.id };
    this.record(about.rank && !old ? "accept" : "add", about, () => {
      this.take(card, old);
      this.labels = [...this.labels, card];
      if (old) this.rejected = [...this.rejected, old];
    });
    this.layout.labels.lastChild?.scrollIntoView({ block: "nearest" });
  }

  reject(card) {
    this.record("reject", this.about(card), () => {
      this.take(card);
      this.rejected = [...this.rejected, card];
    });
  }

  finish() {
    if (this.done) return this.open(null);
    const listed = new Map([...this.seen, ...this.suggestions.map((card) => [card.id, card.score])]);
    const shown = Array.from(listed, ([id, score]) => ({ id, score }));
    this.record("done", { shown, fingerprint: this.shown.fingerprint }, () => this.await(null));
  }

  undo() {
    const last = this.history.at(-1);
    // What was decided before this tab opened is undone only on the document on view.
    const earlier = this.undoable.filter((id) => !this.history.some(({ event }) => event.id === id));
    const elsewhere = last && last.event.document !== this.shown?.id;
    const target = last && !(elsewhere && this.visiting && earlier.length) ? this.history.pop() : null;
    const id = target?.event.id ?? earlier.at(-1);
    if (!id || (!target && this.waiting)) return;
    const documentId = target?.event.document ?? this.shown.id;
    this.undoable = this.undoable.filter((other) => other !== id);
    this.outbox.add("undo", documentId, { target: id });
    if (documentId !== this.shown?.id || this.waiting) this.await(documentId);
    else if (target) Object.assign(this, target.before);
    else this.reorder = true;
    this.send();
    this.layout.draw();
  }

  // ---- Moving about

  await(documentId) {
    Object.assign(this, { waiting: true, wanted: documentId, visiting: false });
    if (this.picker.query) this.picker.close();
  }

  open(documentId) {
    this.await(documentId);
    this.visiting = documentId !== null;
    this.send();
    this.layout.draw();
  }

  leave(page) {
    this.leaving = page;
    this.send();
  }

  useEngine(engine) {
    sessionStorage.setItem(`lmtc-engine-${this.project}`, engine);
    this.reorder = true;
    this.send();
  }

  focusOn(id) {
    this.focus = id ?? this.focus;
    this.layout.draw();
  }

  move(step) {
    const cards = [...this.suggestions, ...this.labels];
    this.focusOn(cards[cards.findIndex((card) => card.id === this.focus) + step]?.id);
  }

  // Returns false for a key that is not ours.
  act(key) {
    const card = this.focused;
    const actions = {
      a: () => card && this.accept(card),
      x: () => card && this.reject(card),
      j: () => this.move(1),
      k: () => this.move(-1),
      l: () => this.focusOn((this.labels.includes(card) ? this.suggestions : this.labels)[0]?.id),
      b: () => card && this.picker.open("broader", card),
      n: () => card && this.picker.open("narrower", card),
      "/": () => this.picker.open("search"),
      d: () => this.finish(),
      o: () => this.done && this.record("reopen", {}, () => (this.done = false)),
      s: () => (this.done ? this.open(null) : this.record("skip", {}, () => this.await(null))),
      g: () => this.leave("taxonomy"),
      "?": () => this.layout.help.showModal(),
    };
    if (key === "u") this.undo();
    else if (!Object.hasOwn(actions, key)) return false;
    else if (this.shown && !this.waiting) actions[key]();
    return true;
  }

  onKey(event) {
    if (!this.layout.node.isConnected) return this.close();
    if (event.ctrlKey || event.metaKey || event.altKey || this.layout.help.open) return;
    const target = event.composedPath()[0];
    const typing = target.matches?.("input, textarea, select, [contenteditable], [role=dialog] *, [role=menu] *");
    if (this.picker.query && (target === this.picker.input || !typing)) {
      event.stopPropagation(); // Streamlit would take R and C as its own shortcuts.
      return this.picker.onKey(event);
    }
    if (typing || (event.key === "Enter" && target.matches?.("button, a"))) return;
    if (event.key.startsWith("Arrow") && target === this.layout.text.node && target.matches(":focus-visible")) return;
    const key = { ArrowDown: "j", ArrowUp: "k", Enter: "a" }[event.key] ?? event.key.toLowerCase();
    if (event.repeat && key !== "j" && key !== "k") return; // A held key decides once.
    if (this.act(key) || key === "r" || key === "c") {
      event.preventDefault();
      event.stopPropagation();
    }
  }
}

export default function ({ data, parentElement, setStateValue }) {
  if (parentElement.desk?.project !== data.project || !parentElement.desk.layout.node.isConnected) {
    parentElement.desk?.close();
    parentElement.desk = new Desk(parentElement, data.project);
  }
  parentElement.desk.setStateValue = setStateValue;
  parentElement.desk.receive(data);
}
