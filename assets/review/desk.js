// The review desk. It applies each decision at once to what is on view, and tells the server after.
class Desk {
  constructor(root, project) {
    this.project = project;
    this.line = new Line(this);
    this.outbox = this.line.outbox;
    this.picker = new Picker(this);
    this.checklist = new Checklist(this);
    this.prompt = new Prompt();
    this.keys = new Keys(this);
    this.layout = new Layout(this);
    this.history = []; // This tab's decisions, oldest first, each with the view before it.
    this.passed = []; // Finished documents that this tab has looked at and left.
    this.show(null);
    this.waiting = true; // ... for another document, and taking no decisions until it is here.
    root.append(this.layout.node);
    this.stop = new AbortController();
    const whileOnPage = (action) => (event) => (this.layout.node.isConnected ? action(event) : this.close());
    window.addEventListener("keydown", whileOnPage((event) => this.keys.onKey(event)), { capture: true, signal: this.stop.signal });
    this.timer = setInterval(whileOnPage(() => this.line.resend()), RESEND_MS / 3);
  }

  close() {
    this.stop.abort();
    clearInterval(this.timer);
    this.layout.node.remove();
  }

  // ---- What the server is asked, and what it says

  get wishes() {
    return {
      document: this.waiting ? this.wanted : this.shown?.id,
      onView: this.shown?.id,
      have: this.shown?.stamp,
      engine: sessionStorage.getItem(`lmtc-engine-${this.project}`),
      language: localStorage.getItem(`lmtc-language-${this.project}`),
      passed: this.passed,
      leave: this.leaving,
    };
  }

  note({ blocked, refused }) {
    this.blocked = blocked; // Stands until the decisions are on disk.
    this.problem = refused ?? this.problem; // Stands until the next decision.
    if (!refused) return;
    this.finishing = false; // The labels are not those that the curator called complete.
    this.keys.dropAhead();
  }

  acknowledge(receipt) {
    this.note(receipt);
    if (receipt.checked && !receipt.refused && receipt.checked === this.shown?.id && !this.outbox.events.length) {
      this.sheet.warnings = receipt.warnings;
      this.checked = true;
    }
    this.proceed();
  }

  adopt(reply) {
    this.view = reply;
    this.problem = reply.missing ?? this.problem;
    const same = reply.document?.stamp === this.shown?.stamp;
    if (!same) this.show(reply.document);
    const unsaved = this.outbox.events.length > 0;
    if (reply.document && !(same && !this.waiting && unsaved)) {
      this.sheet.adopt(reply, this.waiting || this.reorder);
      this.undoable = [...reply.undoable];
      this.checked = !unsaved;
      this.reorder = false;
    }
    this.waiting = false;
  }

  // Go on with whatever was waiting for the server.
  proceed() {
    if (this.finishing && this.checked) {
      this.finishing = false;
      this.finish();
    }
    this.layout.draw();
    this.keys.catchUp();
  }

  show(shown) {
    Object.assign(this, { shown, sheet: new Sheet(), undoable: [], seen: new Map(), finishing: false });
    this.checklist.open = false;
    if (shown) this.layout.text.show(shown);
    this.layout.suggestions.scrollTop = 0;
  }

  // ---- Decisions

  get busy() {
    return this.waiting || this.finishing;
  }

  // Whether the document is with another curator, or waits for a lead to settle it.
  get locked() {
    return Boolean(this.view?.readOnly);
  }

  get canUndo() {
    return this.history.length + this.undoable.length > 0;
  }

  record(kind, payload, change) {
    if (this.busy || !this.shown || this.locked) return;
    const { model, engine, release } = this.view;
    const event = this.outbox.add(kind, this.shown.id, { ...payload, model, engine, release });
    this.history.push({ event, before: { ...this.sheet } });
    for (const { id, score } of this.sheet.listed) if (score !== undefined) this.seen.set(id, score);
    this.problem = null;
    change(this.sheet);
    this.changed();
  }

  changed() {
    this.checked = false;
    this.line.send();
    this.layout.draw();
  }

  // Accept a concept or, if it cannot stand as it is, lead down to one that can.
  choose(card, insteadOf = null) {
    if (this.busy || this.locked) return;
    if (!leadsDown(card)) return this.accept(card, insteadOf);
    const onView = isIn([...this.sheet.suggestions, ...this.sheet.labels], card);
    this.picker.open(downFrom(card), card, insteadOf ?? (onView ? card : null));
  }

  accept(card, insteadOf) {
    const old = insteadOf?.id === card.id ? null : insteadOf;
    if (!old && isIn(this.sheet.labels, card)) return;
    const about = { ...this.sheet.about(card), instead_of: old?.id };
    this.record(about.rank && !old ? "accept" : "add", about, (sheet) => {
      if (old?.id === sheet.principal) sheet.principal = card.id;
      const placed = [...sheet.labels.map((label) => (label.id === old?.id ? card : label)), card];
      sheet.take(card, old);
      sheet.labels = placed.filter((label, n) => placed.findIndex(({ id }) => id === label.id) === n);
      if (old) sheet.rejected = [...sheet.rejected, old];
    });
    this.layout.labels.lastChild?.scrollIntoView({ block: "nearest" });
  }

  reject(card) {
    this.record("reject", this.sheet.about(card), (sheet) => {
      if (card.id === sheet.principal) sheet.principal = null;
      sheet.take(card);
      sheet.rejected = [...sheet.rejected, card];
    });
  }

  confirmAll() {
    for (const card of this.sheet.unconfirmed) this.accept(card);
  }

  place(card, position) {
    const { labels } = this.sheet;
    if (!isIn(labels, card) || !labels[position] || labels[position].id === card.id) return;
    const ordered = labels.filter(({ id }) => id !== card.id).toSpliced(position, 0, card);
    this.record("order", { concepts: ordered.map(({ id }) => id) }, (sheet) => (sheet.labels = ordered));
  }

  markPrincipal(card) {
    const concept = this.sheet.principal === card.id ? null : card.id;
    this.record("principal", { concept }, (sheet) => (sheet.principal = concept));
  }

  override(warning) {
    this.prompt.ask("Override the warning", warning.message, "Reason", "Override", (reason) =>
      this.record("override", { warning: warning.key, reason }, (sheet) => {
        sheet.warnings = sheet.warnings.map((other) => (other.key === warning.key ? { ...other, reason } : other));
      }),
    );
  }

  holdOrResume() {
    if (this.locked || this.sheet.done) return;
    if (this.sheet.hold !== null) return this.record("resume", {}, (sheet) => (sheet.hold = null));
    this.prompt.ask("Put on hold", "It leaves the queue until someone resumes it.", "Comment", "Hold", (comment) =>
      this.record("hold", { comment }, () => this.await(null)),
    );
  }

  // The warnings on view may be older than the last decision, so this waits for fresh ones.
  finish(anyway = false) {
    if (this.sheet.done || this.locked) return this.next();
    if (!this.checked) this.finishing = true;
    else if (!anyway && this.checklist.pending) {
      this.checklist.show();
      if (this.keys.ahead[0]?.key === "/") this.keys.dropAhead();
    } else {
      const { listed, unresolved } = this.sheet;
      const scored = listed.filter(({ score }) => score !== undefined).map(({ id, score }) => [id, score]);
      const shown = Array.from(new Map([...this.seen, ...scored]), ([id, score]) => ({ id, score }));
      const warnings = unresolved.map(({ key }) => key);
      const about = { shown, warnings, fingerprint: this.shown.fingerprint, ...(this.view.blind && { blind: true }) };
      this.record("done", about, () => this.await(null));
    }
  }

  skip() {
    if (this.sheet.done || this.locked) this.next();
    else this.record("skip", {}, () => this.await(null));
  }

  undo() {
    if (this.finishing) return void (this.finishing = false);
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
    else if (target) Object.assign(this.sheet, target.before);
    else this.reorder = true;
    this.changed();
  }

  // ---- Moving about

  await(documentId) {
    Object.assign(this, { waiting: true, wanted: documentId, visiting: false, finishing: false });
    this.checklist.open = false;
    if (this.picker.query) this.picker.close();
  }

  open(documentId) {
    this.await(documentId);
    this.visiting = documentId !== null;
    this.line.send();
    this.layout.draw();
  }

  next() {
    if (this.view.auditing) this.passed.push(this.shown.id);
    this.open(null);
  }

  leave(page) {
    this.leaving = page;
    this.line.send();
  }

  prefer(storage, what, value) {
    storage.setItem(`lmtc-${what}-${this.project}`, value);
    this.reorder = true;
    this.line.send();
  }

  focusOn(id) {
    this.sheet.focus = id ?? this.sheet.focus;
    this.layout.draw();
  }

  move(step) {
    const cards = [...this.sheet.listed, ...this.sheet.labels];
    this.focusOn(cards[cards.findIndex((card) => card.id === this.sheet.focus) + step]?.id);
  }
}

export default function ({ data, parentElement, setStateValue }) {
  if (parentElement.desk?.project !== data.project || !parentElement.desk.layout.node.isConnected) {
    parentElement.desk?.close();
    parentElement.desk = new Desk(parentElement, data.project);
  }
  parentElement.desk.line.setStateValue = setStateValue;
  parentElement.desk.line.receive(data);
}
