// Whole words that the curator selects, by mouse or by keyboard, in one piece or several.
const LONGEST_SELECTION = 500; // Characters. More is selected to be copied, and is left to the browser.

class WordSelection {
  constructor(component) {
    Object.assign(this, { component, active: false, pieces: [] });
    this.caret = null; // The place where the next selection begins, if it is still on view.
  }

  listen(signal) {
    const { scroller } = this.text;
    const onRelease = (event) => this.onMouse(event.ctrlKey || event.metaKey);
    // A press on the scrollbar has the scroller itself as its target, and selects nothing.
    const onPress = (event) => event.button === 0 && (event.target !== scroller || event.offsetX < scroller.clientWidth);
    scroller.addEventListener("mousedown", (event) => onPress(event) && window.addEventListener("mouseup", onRelease, { once: true, signal }));
    window.addEventListener("copy", (event) => this.onCopy(event), { signal });
  }

  get text() {
    return this.component.layout.text;
  }

  // The piece that the arrow keys change.
  get piece() {
    const [first, last] = [Math.min, Math.max].map((end) => this.text.words[end(this.anchor, this.head)]);
    return { field: first.field, start: first.start, end: last.end };
  }

  get words() {
    if (!this.active) return null;
    const { field } = this.piece;
    const spans = [];
    for (const { start, end } of [...this.pieces, this.piece].filter((piece) => piece.field === field).sort((a, b) => a.start - b.start)) {
      const last = spans.at(-1);
      if (last && !this.text.fields[field].quote([[last[1], start]]).trim()) last[1] = Math.max(last[1], end);
      else spans.push([start, end]);
    }
    return { field, spans, fingerprint: this.component.shown.fingerprint };
  }

  // Returns whether the place has a word.
  select(place, pieces = []) {
    const [anchor, head] = this.text.wordsIn(place);
    if (anchor <= head) Object.assign(this, { anchor, head, pieces, active: true });
    return anchor <= head;
  }

  // From the last hit, click or selection, else from the current mention, else from the top of the view.
  begin() {
    const { text } = this;
    const { current } = this.component.mentions;
    if (!this.component.mayChange() || !text.words.length) return;
    const top = text.words[countWhile(text.words, (word) => text.isAbove(word))] ?? text.words.at(-1);
    const starts = [this.caret, current && placesOf(current)[0]].filter((place) => place && text.isVisible(place));
    [...starts, top].some((place) => this.select(place));
  }

  end() {
    if (this.active) this.caret = this.piece;
    this.active = false;
  }

  chooseConcept() {
    this.component.picker.open("words", null, null, this.words);
  }

  keepPiece() {
    Object.assign(this, { pieces: [...this.pieces, this.piece], active: true });
    this.move("ArrowRight", false);
  }

  move(key, extend) {
    const { words } = this.text;
    const by = key === "ArrowLeft" || key === "ArrowUp" ? -1 : 1;
    const from = extend ? this.head : (by < 0 ? Math.min : Math.max)(this.anchor, this.head);
    const to = key === "ArrowUp" || key === "ArrowDown" ? this.onNextLine(from, by) : words[from + by] ? from + by : from;
    const [anchor, word] = [words[this.anchor], words[to]];
    if (!extend) this.anchor = this.head = to;
    else if (word.field === anchor.field && Math.max(word.end - anchor.start, anchor.end - word.start) <= LONGEST_SELECTION) this.head = to;
    this.text.reveal(words[this.head]);
  }

  // The nearest word on the line above or below.
  onNextLine(from, by) {
    const { text } = this;
    const origin = text.box(text.words[from]);
    const onOneLine = (a, b) => Math.abs(a.top - b.top) < origin.height / 2;
    let nearest = null;
    for (let index = from + by; text.words[index]; index += by) {
      const box = text.box(text.words[index]);
      if (onOneLine(box, origin)) continue;
      if (nearest && !onOneLine(box, nearest.box)) break;
      const distance = Math.abs(box.left - origin.left);
      if (!nearest || distance < nearest.distance) nearest = { index, box, distance };
    }
    return nearest?.index ?? from;
  }

  // Returns false for a key that is the list's. Those that only move there leave the words selected.
  onKey({ key, shiftKey, repeat }) {
    const { component } = this;
    if (key.startsWith("Arrow")) this.move(key, shiftKey);
    else if (repeat) return true;
    else if (key === " ") this.keepPiece();
    else if (key === "Enter" || key === "Tab" || key === "/") this.chooseConcept();
    else if (/^[ya]$/i.test(key)) component.labelling.markSelection();
    else if (/^(e|escape)$/i.test(key)) this.end();
    else {
      if (key.length === 1 && !/[jklmi?<>]/i.test(key)) this.end();
      return /^(z|delete)$/i.test(key); // They would remove other words than these.
    }
    component.layout.draw();
    return true;
  }

  onMouse(adding) {
    const { component } = this;
    const { picker, find, mentions, layout } = component;
    const place = this.text.selected();
    if (!place || component.busy) return;
    const clicked = place.start === place.end;
    if (clicked ? adding : !component.editable || place.end - place.start > LONGEST_SELECTION) return;
    const pieces = adding && this.active ? [...this.pieces, this.piece] : [];
    if (picker.words) picker.close();
    this.end();
    if (clicked) {
      this.caret = { ...place, end: place.start + 1 };
      if (!find.open && !picker.query) mentions.pointAt(place);
    } else if (this.select(place, pieces)) {
      document.getSelection().removeAllRanges();
      this.chooseConcept();
    }
    layout.draw();
  }

  // The browser's own selection has made way for this one.
  onCopy(event) {
    const { input } = this.component.picker;
    if (!this.active || input.selectionStart !== input.selectionEnd || !this.text.node.isConnected) return;
    event.clipboardData.setData("text/plain", this.text.quote(this.words));
    event.preventDefault();
  }
}
