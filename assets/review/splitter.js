// A line between two panes, which the mouse or the arrow keys move. The browser remembers where.
const SPLITTER_STEP = 3;

class Splitter {
  // It sets `pane`'s share of its parent, in percent, as the CSS property --share-of-parent.
  constructor(name, label, pane, { across = false, least, most }) {
    Object.assign(this, { pane, across, least, most, key: `lmtc-pane-${name}` });
    this.node = el(".splitter", {
      role: "separator",
      tabindex: 0,
      title: "Drag to resize. Double-click to reset.",
      "aria-label": label,
      "aria-orientation": across ? "vertical" : "horizontal",
      "aria-valuemin": least,
      "aria-valuemax": most,
      onfocus: () => this.node.setAttribute("aria-valuenow", Math.round(this.share)),
      onmousedown: (event) => event.preventDefault(), // The arrow keys stay with the list.
      onpointerdown: (event) => this.grab(event),
      onpointermove: (event) => this.node.hasPointerCapture(event.pointerId) && this.set(this.grabbed + this.pointer(event)),
      ondblclick: () => this.set(null),
      onkeydown: (event) => this.onKey(event),
    });
    this.set(Number(localStorage.getItem(this.key)) || null);
  }

  percent(box) {
    const size = this.across ? "width" : "height";
    return (100 * box[size]) / this.pane.parentNode.getBoundingClientRect()[size];
  }

  get share() {
    return this.percent(this.pane.getBoundingClientRect());
  }

  // The pane is to the left of its line, or below it.
  pointer({ clientX, clientY }) {
    return this.percent({ width: clientX, height: -clientY });
  }

  grab(event) {
    this.grabbed = this.share - this.pointer(event);
    this.node.setPointerCapture(event.pointerId);
  }

  // Null leaves the size to the style sheet.
  set(wanted) {
    const share = wanted === null ? null : Math.max(this.least, Math.min(this.most, wanted));
    this.pane.classList.toggle("sized", share !== null);
    if (share === null) return localStorage.removeItem(this.key);
    this.pane.style.setProperty("--share-of-parent", `${share}%`);
    this.node.setAttribute("aria-valuenow", Math.round(share));
    localStorage.setItem(this.key, share);
  }

  grow(steps) {
    this.set(this.share + steps * SPLITTER_STEP);
  }

  onKey(event) {
    const steps = (this.across ? { ArrowLeft: -1, ArrowRight: 1 } : { ArrowDown: -1, ArrowUp: 1 })[event.key];
    if (steps) this.grow(steps);
    else if (event.key === "Enter") this.set(null);
    else return;
    event.preventDefault();
  }
}
