// The conversation with the server. Decisions go by plain HTTP, which answers as soon as they are
// on disk; the view, with its slower re-ranking, follows through Streamlit. Where there are no
// routes, as under `streamlit run`, one Streamlit request carries everything.
const RESEND_MS = 3000;
const GIVE_UP_MS = 15000;

class Line {
  constructor(desk) {
    this.desk = desk;
    this.outbox = new Outbox(desk.project);
    this.direct = true;
    this.connection = new Connection(() => desk.proceed());
  }

  // A request can fail long before the socket is known to have closed.
  get down() {
    return !this.connection.up || Boolean(this.failed && (this.outbox.events.length || this.desk.picker.pending));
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
  }

  transmit() {
    this.sentAt = Date.now();
    if (this.direct && this.outbox.events.length) this.post();
    else this.ask();
  }

  ask() {
    const { turn, sentAt, outbox, desk } = this;
    const query = this.asksChoices ? desk.picker.query : null;
    this.setStateValue("request", { turn, sentAt, events: outbox.events, query, ...desk.wishes });
  }

  // One at a time, each with every unsaved decision, so that they arrive in order.
  async post() {
    if (this.posting) return;
    this.posting = true;
    const body = JSON.stringify({ ...this.caller, events: this.outbox.events });
    const receipt = await this.fetch("review/decisions", { method: "POST", body, headers: { "Content-Type": "application/json" } });
    this.posting = false;
    if (!receipt) return this.ask();
    this.outbox.settle(receipt.settled ?? []);
    this.desk.acknowledge(receipt);
    if (!receipt.blocked) this.transmit();
  }

  async lookUp() {
    const { picker } = this.desk;
    this.desk.layout.draw();
    const parameters = new URLSearchParams({ ...this.caller, ...picker.query });
    const choices = this.direct && (await this.fetch(`lookup/concepts?${parameters}`));
    this.asksChoices = !choices;
    if (!choices) return this.send();
    if (choices.blocked) return this.desk.acknowledge(choices);
    picker.receive(choices);
    this.desk.proceed();
  }

  // Null if the route gave no answer.
  async fetch(url, options) {
    try {
      const response = await fetch(url, { ...options, signal: AbortSignal.timeout(GIVE_UP_MS) });
      this.failed = false;
      if ([401, 403].includes(response.status)) return { blocked: "Your sign-in is no longer valid. Reload the page: your decisions are kept." };
      const isJson = response.headers.get("Content-Type")?.includes("json");
      if (!isJson && response.status < 500) this.direct = false;
      return isJson && response.ok ? await response.json() : null;
    } catch {
      this.failed = true;
      this.desk.layout.draw();
      return null;
    }
  }

  receive(reply) {
    const { desk } = this;
    const first = this.turn === undefined;
    if (this.caller && this.caller.curator !== reply.curator) desk.history = [];
    this.caller = { project: reply.folder, curator: reply.curator, language: reply.language };
    // Streamlit repeats a reply whenever the page reruns, and its news must be told only once.
    if (this.outbox.events.some(({ id }) => reply.blocked || reply.settled.includes(id))) {
      this.outbox.settle(reply.settled);
      desk.note(reply);
    }
    if (first ? reply.document?.text !== null : reply.turn === this.turn) {
      this.answered = this.turn;
      desk.adopt(reply);
    }
    desk.picker.receive(reply.choices);
    // The first request names the document on view, and hands in what a reload left unsaved.
    if (first) {
      desk.wanted = reply.document?.id;
      this.send();
    }
    desk.proceed();
  }
}
