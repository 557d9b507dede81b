// Review's component. It applies each decision at once to what is on view, and tells the server after.
class ReviewComponent {
  constructor(root, project) {
    this.project = project;
    this.client = new Client(this);
    this.outbox = this.client.outbox;
    this.labelling = new Labelling(this);
    this.mentions = new Mentions(this);
    this.phrases = new MarkedPhrases(this);
    this.selection = new WordSelection(this);
    this.find = new Find(this);
    this.picker = new Picker(this);
    this.searches = new WaitingSearches(this);
    this.checklist = new Checklist(this);
    this.absent = new AbsentGroup(this);
    this.sections = new Sections(this);
    this.language = new DocumentLanguage(this);
    this.prompt = new Prompt();
    this.keys = new Keys(this);
    this.layout = new Layout(this);
    this.history = []; // This tab's decisions, oldest first, each with the view before it.
    this.seen = new Map(); // By document: the events that its view had, and this tab's own since.
    this.passed = []; // Finished documents that this tab has looked at and left.
    this.show(null);
    this.waiting = true; // ... for another document, and taking no decisions until it is here.
    root.append(this.layout.node);
    this.stop = new AbortController();
    this.selection.listen(this.stop.signal);
    const whileOnPage = (action) => (event) => (this.layout.node.isConnected ? action(event) : this.close());
    window.addEventListener("keydown", whileOnPage((event) => this.keys.onKey(event)), { capture: true, signal: this.stop.signal });
    window.addEventListener("popstate", whileOnPage(() => this.followAddress()), { signal: this.stop.signal });
    // Set for the whole tab, since the curator may have gone on to another page.
    window.onbeforeunload = (event) => {
      if (this.outbox.stored || this.searches.all.length || this.keys.ahead.length || this.finishing) event.preventDefault();
    };
    this.path = location.pathname;
    this.timer = setInterval(whileOnPage(() => this.tick()), RESEND_MS / 3);
  }

  tick() {
    this.client.resend();
    this.language.poll();
  }

  close() {
    this.stop.abort();
    clearInterval(this.timer);
    this.client.connection.observer.disconnect();
    this.layout.text.ticks.observer.disconnect();
    this.layout.node.remove();
  }

  // ---- What the server is asked, and what it says

  get request() {
    return {
      document: this.waiting ? this.wanted : this.shown?.id,
      onView: this.shown?.id,
      have: this.shown?.stamp,
      seen: this.seen.get(this.shown?.id),
      addressed: this.addressed,
      engine: sessionStorage.getItem(`lmtc-engine-${this.project}`),
      language: localStorage.getItem(`lmtc-language-${this.project}`),
      encoder: this.language.answered,
      passed: this.passed,
      leave: this.leaving,
    };
  }

  note({ blocked, refused = [] }) {
    this.blocked = blocked; // Stands until the decisions are on disk.
    if (!refused.length) return;
    this.problem = [...new Set(refused.map(({ why }) => why))].join(" "); // Stands until the next decision.
    this.history = this.history.filter(({ event }) => !isIn(refused, event));
    // The server would take a refused decision for one that its log has lost.
    const disown = (seen) => (seen.own = seen.own.filter((id) => !isIn(refused, { id })));
    this.seen.forEach(disown);
    this.outbox.amend(({ seen }) => seen && disown(seen));
    this.finishing = false; // The labels are not those that the curator called complete.
    this.keys.dropAhead();
    const { document } = refused.at(-1);
    if (this.waiting || document !== this.shown?.id) this.open(document);
  }

  acknowledge(receipt) {
    this.note(receipt);
    if (receipt.checked && !receipt.refused.length && receipt.checked === this.shown?.id && !this.outbox.events.length) {
      this.state.warnings = receipt.warnings;
      this.checked = true;
    }
    this.proceed();
  }

  adopt(reply) {
    this.view = reply;
    this.problem = reply.missing ?? this.problem;
    const same = reply.document?.stamp === this.shown?.stamp;
    if (!same) this.show(reply.document);
    if (!reply.document) window.history.replaceState({ queueEnded: true }, "");
    const unsaved = this.outbox.events.length > 0;
    if (reply.document && !(same && !this.waiting && unsaved)) {
      this.state.adopt(reply, this.waiting || this.reorder);
      this.undoable = [...reply.undoable];
      const seen = this.seen.get(this.shown.id);
      if (reply.news && (reply.lastEvent !== seen?.last || seen.own.length)) {
        this.problem ??= reply.news;
        this.finishing = false; // D was pressed on other labels than these.
      }
      this.seen.set(this.shown.id, { events: reply.events, last: reply.lastEvent, own: [] });
      this.checked = !unsaved;
      this.reorder = false;
    }
    this.waiting = false;
  }

  // Go on with whatever was waiting for the server.
  proceed() {
    if (this.client.connection.up) this.searches.resume();
    else if (this.picker.entered) this.searches.keep();
    if (this.finishing && this.checked && !this.searching) {
      this.finishing = false;
      this.finish();
    }
    this.layout.draw();
    this.keys.catchUp();
  }

  show(shown) {
    this.leaveText();
    this.selection.caret = null;
    this.mentions.reset();
    this.phrases.reset();
    Object.assign(this, { shown, state: new DocumentState(), undoable: [], scores: new Map(), finishing: false });
    this.checklist.open = false;
    if (shown) this.layout.text.show(shown);
    this.sections.show(shown?.headings ?? []);
    this.layout.suggestions.scrollTop = 0;
  }

  // ---- Decisions

  // What the code system offers besides accepting and rejecting, each with its word for it.
  get actions() {
    return this.view.system.actions;
  }

  get busy() {
    return this.waiting || this.finishing;
  }

  // Whether the document is with another curator, or waits for a lead to settle it.
  get locked() {
    return Boolean(this.view?.readOnly);
  }

  get editable() {
    return !this.locked && !this.state.done;
  }

  get searching() {
    return this.searches.all.length > 0 || Boolean(this.picker.query);
  }

  get canUndo() {
    return this.history.length + this.undoable.length > 0;
  }

  // Whether the document may be changed. If it is finished, the curator is told how.
  mayChange() {
    if (this.state.done && !this.locked) {
      this.problem = "This document is done. Reopen it with O to change it.";
      this.layout.draw();
    }
    return this.editable;
  }

  record(kind, payload, change) {
    // A search that was entered before D goes in before it.
    if (this.waiting || (this.finishing && !this.picker.resumed) || !this.shown) return;
    if (kind === "reopen" ? this.locked : !this.mayChange()) return;
    const event = this.send(kind, this.shown.id, { ...this.state.source, release: this.view.release, ...payload });
    this.history.push({ event, before: { ...this.state } });
    this.noteScores();
    this.problem = null;
    this.state.proposed = null;
    change(this.state);
    this.changed();
  }

  send(kind, documentId, payload) {
    const seen = this.seen.get(documentId);
    const event = this.outbox.add(kind, documentId, payload, structuredClone(seen));
    seen.own.push(event.id);
    return event;
  }

  noteScores() {
    for (const { id, score } of this.state.listed) if (score !== undefined) this.scores.set(id, score);
  }

  changed() {
    this.checked = false;
    this.client.send();
    this.layout.draw();
  }

  override(warning) {
    if (!this.mayChange()) return;
    this.prompt.ask("Override the warning", warning.message, "Reason", "Override", (reason) =>
      this.record("override", { warning: warning.key, reason }, (state) => {
        state.warnings = state.warnings.map((other) => (other.key === warning.key ? { ...other, reason } : other));
      }),
    );
  }

  // On a label it marks that one. Anywhere else it confirms the proposal.
  markPrincipal() {
    const { focused, labels, principal, likelyPrincipal } = this.state;
    const card = isIn(labels, focused) ? focused : likelyPrincipal;
    if (card) this.labelling.markPrincipal(card);
    else if (!principal && this.mayChange()) this.problem = `No ${this.actions.principal} is proposed. Move to a label and press P.`;
  }

  // The variants of a concept's parent, one of which takes the concept's place.
  chooseExtension(card) {
    if (!this.mayChange()) return;
    const { of: parent } = card.extension;
    this.picker.open("narrower", parent, card);
    fill(this.picker.heading, `Choose the ${this.actions.extension} of ${parent.code} ${parent.label}`);
  }

  holdOrResume() {
    if (!this.mayChange()) return;
    if (this.state.hold !== null) return this.record("resume", {}, (state) => (state.hold = null));
    this.prompt.ask("Put on hold", "It leaves the queue until someone resumes it.", "Comment", "Hold", (comment) =>
      this.record("hold", { comment }, () => this.await(null)),
    );
  }

  // The warnings on view may be older than the last decision, so this waits for fresh ones.
  finish(anyway = false) {
    if (!this.editable) return this.next();
    if (!this.checked || this.searches.all.length) this.finishing = true;
    else if (!anyway && this.checklist.pending) {
      this.checklist.show();
      if (opensBox(this.keys.ahead[0]?.key)) this.keys.dropAhead();
    } else {
      this.noteScores();
      const shown = Array.from(this.scores, ([id, score]) => ({ id, score }));
      const warnings = this.state.unresolved.map(({ key }) => key);
      const about = { shown, warnings, fingerprint: this.shown.fingerprint, ...(this.view.blind && { blind: true }) };
      this.record("done", about, () => this.pass());
    }
  }

  skip() {
    if (!this.editable) this.next();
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
    this.send("undo", documentId, { target: id });
    this.problem = null;
    if (documentId !== this.shown?.id) this.await(documentId);
    else if (target) {
      Object.assign(this.state, target.before);
      this.waiting = false;
    } else this.reorder = true;
    this.changed();
  }

  // ---- Moving about

  await(documentId) {
    Object.assign(this, { waiting: true, wanted: documentId, visiting: false, finishing: false, addressed: false });
    this.checklist.open = false;
    this.prompt.node.close();
    if (this.picker.query) this.picker.close();
    this.leaveText();
  }

  // End whatever the curator was selecting or finding.
  leaveText() {
    if (this.picker.words) this.picker.hide(false);
    this.selection.end();
    this.find.close();
  }

  // `addressed` if the browser's address already says so, and must not gain an entry in its history.
  open(documentId, addressed = false) {
    this.await(documentId);
    Object.assign(this, { visiting: documentId !== null, addressed });
    this.client.send();
    this.layout.draw();
  }

  // The browser's Back and Forward.
  followAddress() {
    if (location.pathname !== this.path) return;
    const wanted = new URLSearchParams(location.search).get("document");
    // An address with no document only led to the first one, unless the queue ended there.
    if (wanted === null && !window.history.state?.queueEnded) return window.history.back();
    this.problem = null;
    this.open(wanted, true);
  }

  pass() {
    if (this.view.auditing) this.passed.push(this.shown.id);
    this.await(null);
  }

  next() {
    this.problem = null;
    this.pass();
    this.open(null);
  }

  leave(page) {
    this.leaving = page;
    this.client.send();
  }

  prefer(storage, what, value) {
    storage.setItem(`lmtc-${what}-${this.project}`, value);
    this.reorder = true;
    this.client.send();
  }

  focusOn(id) {
    Object.assign(this.state, { focus: id ?? this.state.focus, proposed: null });
    this.find.close();
    this.mentions.show();
    this.layout.draw();
  }

  move(step) {
    const cards = [...this.state.listed, ...this.state.labels];
    const place = cards.findIndex((card) => card.id === this.state.focus);
    this.focusOn((place < 0 && step < 0 ? cards.at(-1) : cards[place + step])?.id);
  }
}

export default function ({ data, parentElement, setStateValue }) {
  if (parentElement.component?.project !== data.project || !parentElement.component.layout.node.isConnected) {
    parentElement.component?.close();
    parentElement.component = new ReviewComponent(parentElement, data.project);
  }
  parentElement.component.client.setStateValue = setStateValue;
  parentElement.component.client.receive(data);
}
