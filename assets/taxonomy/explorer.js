// The map or the graph, with the concept card beside it.
class Explorer extends Part {
  constructor(root) {
    super(root, "explorer");
    this.top = el("header");
    this.links = el("nav.links", { "aria-label": "Concepts on view" });
    this.stage = el("div.stage", {}, this.links);
    this.foot = el("footer");
    this.card = el("aside.pane.card", { "aria-label": "Concept card" });
    this.fetched = { phrases: new PhraseSection(this), wordings: new WordingSection(this) };
    this.pane = el("div.pane.chart", {}, this.top, this.stage, this.foot);
    fill(this.node, this.pane, this.card);
    const again = () => this.data && this.node.isConnected && this.keepingFocus(() => this.drawChart());
    new ResizeObserver(again).observe(this.pane);
    this.pane.addEventListener("transitionend", (event) => event.target === this.pane && again()); // The theme changed.
    this.waiting = new AbortController();
    window.addEventListener("lmtc-library", again, { signal: this.waiting.signal });
    document.fonts.ready.then(again);
  }

  draw(data) {
    const same = this.data?.card.title === data.card.title && this.data.card.code === data.card.code;
    const scrolled = same ? this.card.firstChild.scrollTop : 0;
    this.data = data;
    this.keepingFocus(() => {
      const { crumbs, document: shown, pager, legend } = data.drawing;
      const trail = crumbs?.map((crumb, i) => [i ? el("span.muted", {}, "›") : null, Object.assign(this.link(crumb.cut ? ".cut" : "", crumb), { title: crumb.title, ariaLabel: crumb.title })]);
      const back = shown && this.link(".button", { leave: { page: "review", document: shown.id } }, "← Back to Review");
      fill(this.top, shown ? el("div.crumbs", {}, back, el("b", {}, shown.title)) : el("nav.crumbs", { "aria-label": "Path" }, trail), this.pager(pager));
      this.keys = legend.map((key) => el("span", {}, key.colour && dot(key.colour), key.dashed && el("i.dashes"), key.text));
      this.point(null);
      fill(this.card, drawCard(this, data.card));
      this.card.firstChild.scrollTop = scrolled;
      Object.values(this.fetched).forEach((section) => section.refocus());
      this.drawChart();
    }, () => this.links.querySelector(".chosen") ?? this.links.firstChild);
  }

  drawChart() {
    const { drawing, card } = this.data;
    const Chart = drawing.kind === "icicle" ? Icicle : Graph;
    const { clientWidth: width, clientHeight: height } = this.stage;
    const empty = !(drawing.cells ?? drawing.nodes).length;
    if (empty || !(this.chart instanceof Chart)) {
      this.chart?.close();
      this.chart = null;
      fill(this.stage, el("p.blank.muted", {}, empty ? (drawing.empty ?? "There is nothing to show here.") : "Drawing…"), fill(this.links));
    }
    if (empty || !Chart.ready() || !width) return;
    if (Icicle.ready() && Graph.ready()) this.waiting.abort();
    const theme = themeOf(this.pane);
    const look = [width, height, theme.paper, document.fonts.status].join();
    if (this.drawn?.drawing === drawing && this.drawn.look === look) return;
    this.drawn = { drawing, look };
    if (!this.chart) fill(this.stage, (this.chart = new Chart(this)).node, this.links);
    fill(this.links, this.chart.draw(drawing, theme, width, height - 1).map((box) => this.overlay(box)));
    this.node.dataset.drawn = card.title;
  }

  // A chart cannot be read aloud or tabbed through, so a link lies over each of its concepts.
  overlay({ about, x, y, width, height }) {
    const link = this.link(about.chosen ? ".chosen" : ".other", about, "");
    link.style.cssText = `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`;
    link.ariaLabel = [about.code, about.label].filter(Boolean).join(" ");
    link.ariaDescription = [about.role, about.figure].filter(Boolean).join(", ");
    link.dataset.role = about.role ?? (about.fold ? "fold" : "cell");
    link.addEventListener("focus", () => this.point(about));
    link.addEventListener("blur", () => this.point(null));
    return link;
  }

  // The foot names in full whatever is pointed at, since a long label is cut in the chart.
  point(about) {
    this.stage.classList.toggle("pointing", Boolean(about));
    if (!about) return fill(this.foot, el("div.keys", {}, this.keys));
    return fill(this.foot, el("p.pointed", {}, dot(about.colour), el("span", {}, named(about)), el("span.muted", {}, about.figure)));
  }
}
