// Talks to the server. Decisions and the picker's queries go by plain HTTP, which answers at once;
// the view, with its slower re-ranking, follows through Streamlit when every decision is on disk.
const RESEND_MS = 3000;
const GIVE_UP_MS = 15000;

class Client {
  constructor(component) {
    this.component = component;
    this.outbox = new Outbox(component.project);
    this.connection = new Connection(() => component.proceed());
  }

  // A request can fail long before the socket is known to have closed.
  get down() {
    return !this.connection.up || Boolean(this.failed && (this.outbox.events.length || this.component.picker.pending));
  }

  // From here on, a reply to an earlier request lacks the latest decisions and is not drawn.
  send() {
    this.turn = `${Date.now()}-${Math.random()}`;
    this.transmit();
  }

  // The turn stays, or a reply that takes longer than the wait would never be drawn.
  resend() {
    const unanswered = this.outbox.events.length || this.answered !== this.turn;
    if (unanswered && Date.now() - this.sentAt > RESEND_MS) this.transmit();
    if (this.lookupFailed && this.component.picker.pending) this.lookUp();
  }

  transmit() {
    this.sentAt = Date.now();
    if (this.outbox.events.length) this.post();
    else this.ask();
  }

  ask() {
    this.setStateValue("request", { turn: this.turn, sentAt: this.sentAt, ...this.component.request });
  }

  // One at a time, each with every unsaved decision, so that they arrive in order.
  async post() {
    if (this.posting) return;
    this.posting = true;
    const body = JSON.stringify({ ...this.caller, events: this.outbox.events });
    const receipt = await this.fetch("/review/decisions", { method: "POST", body, headers: { "Content-Type": "application/json" } });
    this.posting = false;
    if (!receipt) return;
    this.outbox.settle(receipt.settled ?? []);
    this.component.acknowledge(receipt);
    if (!receipt.blocked) this.transmit();
  }

  async lookUp() {
    const { picker } = this.component;
    this.lookupFailed = false;
    this.component.layout.draw();
    const { query, words } = picker;
    const selected = query.mode === "words" && { field: words.field, spans: words.spans.map((span) => span.join("-")) };
    let choices = await this.get("/lookup/concepts", { ...query, document: this.component.shown?.id, ...selected });
    // Selected words can go to a label or a suggestion without the server.
    if (selected && !query.typed) choices ??= { token: query.token, cards: [] };
    if (!choices) return void (this.lookupFailed = true);
    if (choices.blocked) this.component.problem = choices.blocked;
    picker.receive(choices);
    this.component.proceed();
  }

  get(route, query) {
    return this.fetch(`${route}?${new URLSearchParams({ ...this.caller, ...query })}`);
  }

  // Null if the route gave no answer.
  async fetch(url, options) {
    try {
      const response = await fetch(url, { ...options, signal: AbortSignal.timeout(GIVE_UP_MS) });
      if (response.status >= 500) throw new Error(response.statusText);
      this.failed = false;
      if ([401, 403].includes(response.status)) return { blocked: "Your sign-in is no longer valid. Reload the page: your decisions are kept." };
      const answer = await response.json();
      return response.ok ? answer : { blocked: answer.error };
    } catch {
      this.failed = true;
      this.component.layout.draw();
      return null;
    }
  }

  receive(reply) {
    const { component } = this;
    const first = this.turn === undefined;
    if (this.caller && this.caller.curator !== reply.curator) component.history = [];
    this.caller = { project: reply.folder, curator: reply.curator, language: reply.language };
    if (first ? reply.document?.text !== null : reply.turn === this.turn) {
      this.answered = this.turn;
      component.adopt(reply);
    }
    component.picker.index.check(reply.release);
    // The first request names the document on view, and hands in what a reload left unsaved.
    if (first) {
      component.wanted = reply.document?.id;
      this.send();
    }
    component.proceed();
  }
}
