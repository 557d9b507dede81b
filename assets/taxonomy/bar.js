// The views, the search box and the choice of colours.
const TYPING_MS = 120;

class Bar extends Part {
  constructor(root) {
    super(root, "bar");
    this.views = el("nav.switch", { "aria-label": "Views" });
    this.colours = el("nav.colours", { "aria-label": "Colour by" });
    this.list = el("ul.results", { id: "results", role: "listbox", hidden: true, onmousedown: (event) => event.preventDefault() });
    this.input = el("input", {
      type: "search", role: "combobox", autocomplete: "off", placeholder: "Search by label, synonym or code", maxlength: 200,
      "aria-label": "Search concepts", "aria-controls": "results",
      oninput: () => this.type(), onkeydown: (event) => this.onKey(event), onfocus: () => this.drawResults(), onblur: () => this.drawResults(),
    });
    fill(this.node, this.views, el("div.search", {}, this.input, el("kbd", { "aria-hidden": "true" }, "/"), this.list), this.colours);
    this.at = 0;
    const stop = new AbortController();
    window.addEventListener("keydown", (event) => {
      if (!this.node.isConnected) return stop.abort();
      if (event.key !== "/" || event.composedPath()[0].matches?.("input, textarea, [contenteditable]")) return;
      event.preventDefault();
      this.input.focus();
    }, { signal: stop.signal });
  }

  draw(data) {
    this.data = data;
    const option = (entry) => Object.assign(this.link("", entry), { ariaCurrent: entry.current ? "true" : null });
    this.keepingFocus(() => {
      fill(this.views, data.views.map(option));
      fill(this.colours, data.colourings.length ? [el("span.muted", {}, "Colour by"), el("div.switch", {}, data.colourings.map(option))] : []);
    });
    this.drawResults();
    if (this.entered && this.answered) this.choose(data.results[0]);
  }

  get answered() {
    return this.data.typed === this.input.value;
  }

  type() {
    Object.assign(this, { at: 0, entered: false });
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.host.setStateValue("typed", this.input.value), TYPING_MS);
    this.drawResults();
  }

  onKey(event) {
    event.stopPropagation(); // Streamlit cannot see that this is a field, and would take R and C.
    const { results } = this.data;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && results.length) {
      event.preventDefault();
      this.at = (this.at + step + results.length) % results.length;
      this.drawResults();
    } else if (event.key === "Enter") {
      // The results on view may be those of fewer letters: then wait for the right ones.
      if (this.answered) this.choose(results[this.at]);
      else this.entered = true;
    }
  }

  choose(result) {
    this.entered = false;
    if (!result) return;
    this.input.value = "";
    this.drawResults();
    this.follow(result);
  }

  drawResults() {
    const open = Boolean(this.input.value.trim()) && this.input.matches(":focus") && (this.answered || !this.list.hidden);
    const item = (result, i) => el("li", { id: `result-${i}`, role: "option", "aria-selected": String(i === this.at), onclick: () => this.choose(result) },
      el("div", {}, named(result), result.retired && el("span.muted", {}, " (retired)"), result.term && el("span.muted", {}, ` ← ${result.term}${result.learned ? ", a learned phrase" : ""}`)),
      result.above && el("div.muted", {}, result.above));
    fill(this.list, this.data.results.length ? this.data.results.map(item) : el("li.muted", {}, "No concept matches."));
    this.list.hidden = !open;
    this.input.ariaExpanded = String(open);
    this.input.setAttribute("aria-activedescendant", open ? `result-${this.at}` : "");
  }
}
