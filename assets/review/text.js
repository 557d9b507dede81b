// The document, with the evidence marked in it.
class DocumentView {
  constructor() {
    this.title = el("h1.title");
    this.body = el(".body");
    this.node = el("article.text", { tabindex: 0, "aria-label": "Document" }, this.title, this.body);
  }

  show(shown) {
    this.shown = shown;
    this.offsets = { title: utf16Offsets(shown.title), text: utf16Offsets(shown.text) };
    this.drawn = null;
    this.followed = null;
    this.node.scrollTop = 0;
  }

  // The focused card's passages stand out; the words behind the labels are underlined.
  mark(focused, labels) {
    const drawn = JSON.stringify([focused?.id, labels.map((card) => [card.id, card.passages?.length])]);
    if (drawn === this.drawn) return;
    this.drawn = drawn;
    const spans = { title: [], text: [] };
    const add = (passage, [start, end], kind) => {
      const part = passage.in_title ? "title" : "text";
      spans[part].push({ start: this.offsets[part](start), end: this.offsets[part](end), kind });
    };
    for (const passage of labels.flatMap((card) => card.passages ?? [])) {
      passage.words.forEach((word) => add(passage, word, "labelled"));
    }
    for (const passage of focused?.passages ?? []) {
      add(passage, [passage.start, passage.end], "passage");
      passage.words.forEach((word) => add(passage, word, passage.flags.length ? "word.flagged" : "word"));
    }
    fill(this.title, marked(this.shown.title, spans.title));
    fill(this.body, marked(this.shown.text, spans.text));
    // A document opens at its title, wherever the evidence for its first suggestion is.
    if (this.followed !== null && this.followed !== focused?.id) this.reveal();
    this.followed = focused?.id;
  }

  reveal() {
    const frame = this.node.getBoundingClientRect();
    const words = Array.from(this.node.querySelectorAll(".word"), (w) => w.getBoundingClientRect());
    if (words.length && !words.some((box) => box.top >= frame.top && box.bottom <= frame.bottom)) {
      this.node.scrollTop += words[0].top - frame.top - frame.height / 3;
    }
  }
}

// The server counts code points, and JavaScript counts two for an emoji.
function utf16Offsets(text) {
  const wide = Array.from(text.matchAll(/[\u{10000}-\u{10FFFF}]/gu), (m, before) => m.index - before);
  return (offset) => offset + wide.filter((place) => place < offset).length;
}

function marked(text, spans) {
  const cuts = [...new Set([0, text.length, ...spans.flatMap((s) => [s.start, s.end])])];
  cuts.sort((a, b) => a - b);
  return cuts.slice(1).map((end, place) => {
    const start = cuts[place];
    const kinds = spans.filter((s) => s.start <= start && end <= s.end).map((s) => s.kind);
    const piece = text.slice(start, end);
    return kinds.length ? el(`mark.${kinds.join(".")}`, {}, piece) : piece;
  });
}
