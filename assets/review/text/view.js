// The document on screen. A place in it is {field, start, end}.
const BLOCK_LENGTH = 1500;

const placesOf = ({ field, spans }) => spans.map(([start, end]) => ({ field, start, end }));

class DocumentView {
  constructor() {
    this.title = el("h1.title");
    this.body = el(".body");
    this.scroller = el("article.text", { tabindex: 0, "aria-label": "Document" }, this.title, this.body);
    this.ticks = new Ticks(this);
    this.node = el(".reading", {}, this.scroller, this.ticks.node);
  }

  // The text is cut into blocks at line ends, so that a highlight redraws only its own.
  show({ title, text }) {
    this.fields = { title: new Field("title", title), text: new Field("text", text) };
    this.blocks = { title: [{ start: 0, end: title.length, node: this.title }], text: [] };
    this.title.drawn = this.allWords = null;
    for (let start = 0, end; start < text.length; start = end) {
      end = text.indexOf("\n", start + BLOCK_LENGTH) + 1 || text.length;
      this.blocks.text.push({ start, end, node: el("div") });
    }
    fill(this.body, this.blocks.text.map(({ node }) => node));
    this.highlight([]);
    this.scroller.scrollTop = 0;
  }

  get words() {
    return (this.allWords ??= [...this.fields.title.words(), ...this.fields.text.words()]);
  }

  // The indexes of the first and the last word that a place touches. With none, the last is lower.
  wordsIn({ field, start, end }) {
    const before = (test) => countWhile(this.words, (word) => (word.field === field ? test(word) : field === "text"));
    return [before((word) => word.end <= start), before((word) => word.start < end) - 1];
  }

  quote({ field, spans }) {
    return this.fields[field].quote(spans).replace(/\s+/g, " ");
  }

  // Each place has a `kind`, which gives the classes of its <mark>.
  highlight(places) {
    for (const [name, blocks] of Object.entries(this.blocks)) {
      const field = this.fields[name];
      const spans = blocks.map(() => []);
      for (const place of places.filter((other) => other.field === name)) {
        const [start, end] = [field.toUnits(place.start), field.toUnits(place.end)];
        for (let n = countWhile(blocks, (block) => block.end <= start); blocks[n]?.start < end; n++) {
          spans[n].push({ start: Math.max(start, blocks[n].start), end: Math.min(end, blocks[n].end), kind: place.kind });
        }
      }
      blocks.forEach((block, n) => redraw(block.node, spans[n], () => marked(field.text, block, spans[n])));
    }
  }

  // Where a place begins on screen.
  box({ field, start }) {
    const unit = this.fields[field].toUnits(start);
    const block = this.blocks[field][countWhile(this.blocks[field], ({ end }) => end <= unit)];
    const range = document.createRange();
    let rest = unit - block?.start;
    for (const child of block?.node.childNodes ?? []) {
      const text = child.firstChild ?? child;
      if (rest < text.length) {
        range.setStart(text, rest);
        range.setEnd(text, rest + 1);
        break;
      }
      rest -= text.length;
    }
    return range.getBoundingClientRect();
  }

  isAbove(place) {
    return this.box(place).top < this.scroller.getBoundingClientRect().top;
  }

  isVisible(place) {
    return !this.isAbove(place) && this.box(place).bottom <= this.scroller.getBoundingClientRect().bottom;
  }

  reveal(place) {
    const frame = this.scroller.getBoundingClientRect();
    if (!this.isVisible(place)) this.scroller.scrollTop += this.box(place).top - frame.top - frame.height / 3;
  }

  // What the mouse has selected, or where it clicked. Of both fields, the part in the text counts.
  selected() {
    const root = this.node.getRootNode();
    const all = document.getSelection();
    const own = root.getSelection?.() ?? all;
    const range = all.getComposedRanges?.({ shadowRoots: [root] })[0] ?? (own.rangeCount ? own.getRangeAt(0) : null);
    if (!range || ![range.startContainer, range.endContainer].some((node) => this.scroller.contains(node))) return null;
    const within = (field, parent) => {
      const offset = (node, at) => {
        const before = document.createRange();
        before.selectNodeContents(parent);
        const side = node.getRootNode() === root ? before.comparePoint(node, at) : 1;
        if (side === 0) before.setEnd(node, at);
        return side < 0 ? 0 : this.fields[field].fromUnits(before.toString().length);
      };
      return { field, start: offset(range.startContainer, range.startOffset), end: offset(range.endContainer, range.endOffset) };
    };
    const inText = within("text", this.body);
    return inText.end > 0 ? inText : within("title", this.title);
  }
}

function marked(text, block, spans) {
  const cuts = [...new Set([block.start, block.end, ...spans.flatMap((s) => [s.start, s.end])])];
  cuts.sort((a, b) => a - b);
  return cuts.slice(1).map((end, place) => {
    const start = cuts[place];
    const kinds = spans.filter((s) => s.start <= start && end <= s.end).map((s) => s.kind);
    const piece = text.slice(start, end);
    return kinds.length ? el(`mark.${kinds.join(".")}`, {}, piece) : piece;
  });
}
