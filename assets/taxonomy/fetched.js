// A part of the card that is fetched after the card is drawn, and again until the server has it.
const ASK_AGAIN_MS = 700;

class FetchedSection {
  constructor(part, name, title) {
    Object.assign(this, { part, name, title });
    this.node = el(`section.fetched.${name}`, { "aria-label": title, tabindex: -1 });
  }

  show({ project, concept, told }) {
    const same = this.about?.project === project && this.about.concept === concept;
    if (!same) this.reset();
    if (this.acting && told && told.id !== this.told?.id) Object.assign(this, { acting: false, acted: true, message: told });
    Object.assign(this, { about: { project, concept }, told, stale: true });
    this.draw();
    this.ask(this.about);
    return this.node;
  }

  reset() {
    Object.assign(this, { answer: null, unfolded: false, acting: false, message: null });
  }

  async ask(about) {
    const response = await fetch(`/lookup/${this.name}?${new URLSearchParams(about)}`).catch(() => null);
    const answer = response?.ok ? await response.json().catch(() => null) : null;
    if (about !== this.about) return;
    Object.assign(this, { answer: answer ?? { failed: true }, stale: false });
    this.draw();
    if (this.answer.ready === false) setTimeout(() => about === this.about && this.node.isConnected && this.ask(about), ASK_AGAIN_MS);
  }

  change(state, focus = "button") {
    Object.assign(this, state);
    this.draw();
    (this.node.querySelector(focus) ?? this.node).focus();
  }

  act(action, words) {
    this.change({ acting: true }, ":scope");
    this.part.host.setTriggerValue(this.name, { action, words, concept: this.about.concept });
  }

  button(label, words, onclick, sign = label) {
    return el("button.chip", { onclick, disabled: (this.acting || this.stale) && "", "aria-label": `${label}: ${words}` }, sign);
  }

  // The first few items, and a button for the rest.
  folded(items, first) {
    if (this.unfolded || items.length <= first + 1) return [items, null];
    return [items.slice(0, first), el("button.chip", { onclick: () => this.change({ unfolded: true }) }, `${items.length - first} more`)];
  }

  // A subclass gives the `body` for an answer.
  draw() {
    const answer = this.answer ?? {};
    const told = this.acting ? { text: "Saving…" } : this.message;
    const focused = this.node.getRootNode().activeElement;
    const body = [
      told && el(told.failed ? "p.told.failed" : "p.told", { role: told.failed ? "alert" : "status" }, told.text),
      answer.failed && el("p.muted", {}, "They could not be fetched. Reload the page to try again."),
      ...this.body(answer),
    ].filter(Boolean);
    fill(this.node, el("h2", {}, this.title), body);
    if (this.node.contains(focused)) focused.focus({ preventScroll: true });
    this.node.hidden = !body.length;
    this.node.ariaBusy = String(this.stale || this.acting || answer.ready === false);
  }

  // Drawing the card again drops the focus, which belongs with the outcome of a button.
  refocus() {
    if (!this.acted) return;
    this.acted = false;
    this.node.focus({ preventScroll: true });
    this.node.querySelector(".told")?.scrollIntoView({ block: "nearest" });
  }
}
