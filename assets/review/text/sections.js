// The document's own headings: a list to click, and jumping from one to the next.
const ABOVE_HEADING_PX = 10;

class Sections {
  constructor(component) {
    Object.assign(this, { component, all: [], reached: -1 });
    this.node = el("nav.sections", { hidden: "", "aria-label": "Sections" });
  }

  show(headings) {
    Object.assign(this, { all: headings.map((heading) => ({ ...heading, field: "text" })), reached: -1 });
    const link = ({ words }, n) => Object.assign(stepButton(words, words, () => this.go(n)), { className: "" });
    this.links = this.all.map(link);
    this.list = el(".headings", {}, this.links);
    const steps = [stepButton("‹", "Previous section (,)", () => this.step(-1)), stepButton("›", "Next section (.)", () => this.step(1))];
    fill(this.node, this.list, el(".stepper", {}, steps));
    this.node.hidden = !this.all.length;
  }

  // The heading last jumped to. It is highlighted, since a short text has nowhere to scroll.
  get places() {
    const heading = this.all[this.reached];
    return heading ? [{ field: "text", start: heading.start, end: heading.end, kind: "section" }] : [];
  }

  // From the last heading jumped to or, once that is out of sight, from the top of the view.
  step(by) {
    const { text } = this.component.layout;
    const heading = this.all[this.reached];
    const above = countWhile(this.all, (other) => text.isAbove(other));
    const next = heading && text.isVisible(heading) ? this.reached + by : above + Math.min(by, 0);
    if (this.all.length) this.go(Math.max(0, Math.min(next, this.all.length - 1)));
  }

  go(n) {
    const { layout, selection } = this.component;
    const { scroller } = layout.text;
    const { field, start } = this.all[n];
    this.links[this.reached]?.removeAttribute("aria-current");
    this.links[n].setAttribute("aria-current", "true");
    this.list.scrollTop += this.links[n].getBoundingClientRect().bottom - this.list.getBoundingClientRect().bottom;
    this.reached = n;
    layout.draw();
    scroller.scrollTop += layout.text.box(this.all[n]).top - scroller.getBoundingClientRect().top - ABOVE_HEADING_PX;
    selection.caret = { field, start, end: start + 1 };
  }
}
