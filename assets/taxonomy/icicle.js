// The map. Plotly reads HTML in its text, so every string is escaped on the way in.
const escaped = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
const STRENGTHS = [0.36, 0.22, 0.12];

class Icicle {
  static ready = () => window.Plotly;

  constructor(explorer) {
    this.explorer = explorer;
    this.node = el("div.icicle");
  }

  // Draws, and returns where each cell lies.
  draw(drawing, theme, width, room) {
    const { cells } = drawing;
    const rowHeight = Math.max(room / drawing.fullRows, LINE_HEIGHT + 5);
    const column = width / (1 + Math.max(...cells.map((cell) => cell.column)));
    const boxes = cells.map((cell) => ({ about: cell, x: cell.column * column, y: cell.top * rowHeight, width: column, height: cell.rows * rowHeight }));
    const trace = {
      ...drawing.trace,
      text: ["", ...boxes.map((box) => this.text(box, theme))],
      textfont: { family: theme.font, size: FONT_SIZE, color: theme.ink() },
      marker: {
        colors: [theme.paper, ...cells.map((cell) => theme.tint(cell.colour, STRENGTHS[cell.column]))],
        line: { color: theme.paper, width: 2 },
      },
    };
    // Plotly gives the root a column. The breadcrumbs stand for it, so it is drawn out of sight.
    this.node.style.marginLeft = `${-column}px`;
    const layout = { width: width + column, height: drawing.rows * rowHeight, margin: { l: 0, r: 0, t: 0, b: 0 }, paper_bgcolor: theme.paper };
    this.cells = new Map(cells.map((cell) => [cell.key, cell]));
    Plotly.react(this.node, [trace], layout, { displayModeBar: false });
    if (!this.listening) this.listen();
    return boxes;
  }

  listen() {
    this.listening = true;
    const cellOf = (event) => this.cells.get(event.points[0].id);
    this.node.on("plotly_icicleclick", (event) => {
      if (cellOf(event)) this.explorer.follow(cellOf(event));
      return false; // The next level comes from the server, not from Plotly's own zoom.
    });
    this.node.on("plotly_hover", (event) => this.explorer.point(cellOf(event)));
    this.node.on("plotly_unhover", () => this.explorer.point(null));
  }

  text({ about: cell, width, height }, theme) {
    const font = `${cell.column ? 400 : 600} ${FONT_SIZE}px ${theme.font}`;
    const most = Math.max(1, Math.min(cell.fold ? 2 : 6, Math.floor((height - 5) / LINE_HEIGHT)));
    const muted = (text) => `<span style="fill:${theme.ink(0.72)}">${escaped(text)}</span>`;
    const figure = cell.fold ? `${number(cell.fold)} concepts` : cell.figure;
    const words = cell.fold ? cell.text : `${cell.code} ${cell.text}`;
    const lines = wrap(words, font, width - 26, most);
    const shown = lines.map((line) => (cell.column ? escaped(line) : `<span style="font-weight:600">${escaped(line)}</span>`));
    if (figure && lines.length < most) shown.push(muted(figure));
    else if (figure && !cell.fold && measure(`${lines.at(-1)}   ${figure}`, font) < width - 26) shown.push(`${shown.pop()}\u00a0\u00a0\u00a0${muted(figure)}`);
    return shown.map((line) => `\u00a0\u00a0${line}`).join("<br>");
  }

  close() {
    Plotly.purge(this.node);
  }
}
