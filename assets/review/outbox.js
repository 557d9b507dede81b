// Decisions that the server has not yet put on disk. They survive a reload of the tab.
class Outbox {
  constructor(project) {
    this.key = `lmtc-outbox-${project}`;
    this.events = JSON.parse(sessionStorage.getItem(this.key) ?? "[]");
  }

  add(kind, documentId, payload) {
    const bytes = crypto.getRandomValues(new Uint8Array(16));
    const id = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    const event = { id, kind, document: documentId, payload };
    this.events.push(event);
    this.save();
    return event;
  }

  settle(ids) {
    this.events = this.events.filter((event) => !ids.includes(event.id));
    this.save();
  }

  save() {
    sessionStorage.setItem(this.key, JSON.stringify(this.events));
  }
}
