// The language in which the document is read, and what its suggestions lack for it.
const PREPARING_MS = 3000;
const ENGLISH_NAMES = new Intl.DisplayNames(["en"], { type: "language" });

class DocumentLanguage {
  constructor(component) {
    this.component = component;
    this.menu = el("span.reading");
    this.lack = el(".lack", { role: "status" });
  }

  correct(language) {
    const { component } = this;
    if (component.busy) return;
    component.send("language", component.shown.id, { language });
    component.view.reading = { ...component.view.reading, code: language, stated: true };
    component.reorder = true;
    component.changed();
  }

  answer(download) {
    this.answered = { download, at: Date.now() };
    this.component.client.send();
  }

  // The server cannot say when the encoder is ready, so this asks.
  poll() {
    const { view, client } = this.component;
    const idle = client.answered === client.turn && Date.now() - client.sentAt > PREPARING_MS;
    if (view?.reading?.lack?.preparing && idle) client.send();
  }

  draw() {
    const { view, locked } = this.component;
    const { code, stated, choices, lack } = view.reading;
    redraw(this.menu, [code, stated, locked], () => {
      const named = (own) => ENGLISH_NAMES.of(own);
      const sorted = choices.toSorted((a, b) => named(a).localeCompare(named(b)));
      const node = menu("Language of the document", sorted, code, named, (own) => this.correct(own));
      node.title = `The document is read in this language${stated ? "" : ", as detected"}. Choose another to correct it.`;
      node.disabled = locked;
      return node;
    });
    redraw(this.lack, [lack, view.lead], () => {
      if (!lack?.offer) return lack && el("span", {}, lack.message);
      if (!view.lead) return el("span", {}, `${lack.message} A lead can download an encoder that does better.`);
      return [
        el("span", {}, `${lack.message} ${lack.question}`),
        button("button", "Download", null, () => this.answer(true)),
        button("button", "No", null, () => this.answer(false)),
      ];
    });
  }
}
