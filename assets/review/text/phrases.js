// The words that other documents have as marks for a concept. They are fetched once the focus rests on it.
const RESTING_MS = 250;

class MarkedPhrases {
  constructor(component) {
    this.component = component;
    this.reset();
  }

  reset() {
    this.fetched = new Map();
    this.wanted = null;
  }

  of(card) {
    const { view, shown } = this.component;
    if (!card || view.blind) return [];
    if (this.wanted !== card.id) {
      this.wanted = card.id;
      clearTimeout(this.timer);
      if (!this.fetched.has(card.id)) this.timer = setTimeout(() => this.fetch(shown.id, card.id), RESTING_MS);
    }
    return this.fetched.get(card.id) ?? [];
  }

  // Not through the client, which would take a failure for the server being out of reach.
  async fetch(document, concept) {
    const { fetched, component } = this;
    if (component.shown?.id !== document) return;
    const query = new URLSearchParams({ ...component.client.caller, document, concept });
    const answer = await fetch(`/lookup/marked?${query}`).then((response) => response.json()).catch(() => null);
    if (!answer?.phrases) return;
    fetched.set(concept, answer.phrases);
    if (answer.phrases.length) component.layout.draw();
  }
}
