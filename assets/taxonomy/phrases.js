// The card's learned phrases. They are fetched after the card is drawn, and again until the server has them.
const FIRST_PHRASES = 4;
const ASK_AGAIN_MS = 700;

class PhraseSection {
  constructor(part) {
    this.part = part;
    this.node = el("section.phrases", { "aria-label": "Learned phrases", tabindex: -1 });
  }

  show({ project, concept, told }) {
    const same = this.about?.project === project && this.about.concept === concept;
    if (!same) Object.assign(this, { answer: null, unfolded: false, confirming: null, acting: false, message: null });
    if (this.acting && told && told.id !== this.told?.id) Object.assign(this, { acting: false, acted: true, message: told });
    Object.assign(this, { about: { project, concept }, told, stale: true });
    this.draw();
    this.ask(this.about);
    return this.node;
  }

  async ask(about) {
    const response = await fetch(`/lookup/phrases?${new URLSearchParams(about)}`).catch(() => null);
    const answer = response?.ok ? await response.json().catch(() => null) : null;
    if (about !== this.about) return;
    Object.assign(this, { answer: answer ?? { ready: true, failed: true, phrases: [], blocked: [] }, stale: false });
    this.draw();
    if (!this.answer.ready) setTimeout(() => about === this.about && this.node.isConnected && this.ask(about), ASK_AGAIN_MS);
  }

  change(state, focus = "button") {
    Object.assign(this, state);
    this.draw();
    (this.node.querySelector(focus) ?? this.node).focus();
  }

  act(action, words) {
    this.change({ acting: true, confirming: null }, ":scope");
    this.part.host.setTriggerValue("phrase", { action, words, concept: this.about.concept });
  }

  button(label, words, onclick) {
    return el("button.chip", { onclick, disabled: (this.acting || this.stale) && "", "aria-label": `${label}: ${words}` }, label);
  }

  row({ words, counts }) {
    const actions = [
      this.button("Block", words, () => this.act("block", words)),
      this.button("Make synonym", words, () => this.change({ confirming: words, message: null }, ".confirm button")),
    ];
    const confirm = el("div.confirm", {},
      el("p", {}, "As a synonym, these words stay in the taxonomy even if their documents are deleted. Check that they name no person."),
      el("div.tags", {}, this.button("Make synonym", words, () => this.act("synonym", words)), this.button("Cancel", words, () => this.change({ confirming: null }))));
    const confirming = this.confirming === words;
    return el("li", {}, el("div.phrase", {}, el("b", {}, words), !confirming && el("span.tags", {}, actions)), el("div.muted", {}, counts), confirming && confirm);
  }

  blockedRow(words) {
    return el("li.blocked", {}, el("div.phrase", {}, el("span", {}, el("s", {}, words), el("span.muted", {}, " blocked")), this.button("Unblock", words, () => this.act("unblock", words))));
  }

  draw() {
    const { ready = true, failed, lead, phrases = [], blocked = [] } = this.answer ?? {};
    const shown = this.unfolded || phrases.length <= FIRST_PHRASES + 1 ? phrases : phrases.slice(0, FIRST_PHRASES);
    const more = shown.length < phrases.length && el("button.chip", { onclick: () => this.change({ unfolded: true }) }, `${phrases.length - shown.length} more`);
    const chip = ({ words, marked }) => el("span.chip", {}, words, !marked && el("span.muted", {}, " guessed"));
    const told = this.acting ? { text: "Saving…" } : this.message;
    const body = [
      told && el(told.failed ? "p.told.failed" : "p.told", { role: told.failed ? "alert" : "status" }, told.text),
      !ready && el("p.muted", {}, "Reading the finished documents…"),
      failed && el("p.muted", {}, "They could not be fetched. Reload the page to try again."),
      lead && phrases.length + blocked.length > 0 && el("ul", {}, shown.map((phrase) => this.row(phrase)), more && el("li", {}, more), blocked.map((words) => this.blockedRow(words))),
      !lead && phrases.length > 0 && el("div.tags", {}, shown.map(chip), more),
    ].filter(Boolean);
    fill(this.node, el("h2", {}, "Learned phrases"), body);
    this.node.hidden = !body.length;
    this.node.ariaBusy = String(this.stale || this.acting || !ready);
  }

  // Drawing the card again drops the focus, which belongs with the outcome of a button.
  refocus() {
    if (!this.acted) return;
    this.acted = false;
    this.node.focus({ preventScroll: true });
    this.node.querySelector(".told")?.scrollIntoView({ block: "nearest" });
  }
}
