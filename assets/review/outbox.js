// Decisions that the server has not yet put on disk. They outlive the tab, each under a key of its
// own so that two tabs never overwrite each other. Handing one in twice is harmless.
const storedKeys = (prefix) => Object.keys(localStorage).filter((key) => key.startsWith(prefix));

class Outbox {
  constructor(project) {
    this.prefix = `lmtc-outbox-${project}-`;
    this.events = storedKeys(this.prefix).map((key) => JSON.parse(localStorage.getItem(key)));
    this.events.sort((a, b) => a.order - b.order);
  }

  get stored() {
    return storedKeys(this.prefix).length > 0;
  }

  // `seen` is how much of the document's log was on view, by which the server tells a stale decision.
  add(kind, documentId, payload, seen) {
    const bytes = crypto.getRandomValues(new Uint8Array(16));
    const id = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    const order = Math.max(Date.now(), (this.events.at(-1)?.order ?? 0) + 1);
    const event = { id, order, kind, document: documentId, payload, seen };
    this.events.push(event);
    this.store(event);
    return event;
  }

  amend(change) {
    for (const event of this.events) {
      change(event);
      this.store(event);
    }
  }

  store(event) {
    localStorage.setItem(this.prefix + event.id, JSON.stringify(event));
  }

  settle(ids) {
    this.events = this.events.filter((event) => !ids.includes(event.id));
    for (const id of ids) localStorage.removeItem(this.prefix + id);
  }
}
