// The graph: pyvis's nodes, edges and options, drawn by vis-network on a canvas, where text is text.
const NODE = { gap: 54, padX: 10, padY: 4, widest: 400, tallestRow: 84, lines: 4 };

class Graph {
  static ready = () => window.vis?.Network;

  constructor(explorer) {
    this.explorer = explorer;
    this.node = el("div.graph");
  }

  // Draws at a scale of one, so that labels keep their size, and returns where each node lies.
  draw(drawing, theme, width, room) {
    const reach = Math.max(...drawing.nodes.map((node) => Math.abs(node.row)));
    const rows = 2 * reach + 1;
    const rowHeight = Math.max(LINE_HEIGHT + 12, Math.min(NODE.tallestRow, room / rows));
    const height = Math.max(room, rows * rowHeight);
    const font = `${FONT_SIZE}px ${theme.font}`;
    const columns = this.columns(drawing.nodes, `600 ${font}`, width);
    const boxes = drawing.nodes.map(({ id, about, column, row }) => {
      const { x, width: wide } = columns.get(column);
      const nearest = Math.min(...drawing.nodes.filter((n) => n.column === column && n.id !== id).map((n) => Math.abs(n.row - row)));
      const most = Math.max(1, Math.min(NODE.lines, Math.floor((nearest * rowHeight - 2 * NODE.padY - 3) / (LINE_HEIGHT - 1))));
      const lines = wrap(this.words(about), `${about.chosen ? 600 : 400} ${font}`, wide - 2 * NODE.padX, most);
      const snug = lines.length * (LINE_HEIGHT - 1) + 2 * NODE.padY;
      const tall = Math.min(Math.max(snug, nearest * rowHeight - 6), snug + (about.chosen ? 22 : 10));
      return { id, about, lines, x, y: height / 2 + row * rowHeight - tall / 2, width: wide, height: tall };
    });
    const nodes = boxes.map((box) => ({ id: box.id, x: box.x + box.width / 2, y: box.y + box.height / 2, shape: "custom", ctxRenderer: this.renderer(box, theme) }));
    // Edges end at the sides of the boxes, on unseen ports, and so never run across a label.
    const byId = new Map(boxes.map((box) => [box.id, box]));
    const ports = new Map();
    const port = (id, side) => {
      const box = byId.get(id);
      ports.set(`${side} ${id}`, { id: `${side} ${id}`, x: box.x + side * box.width, y: box.y + box.height / 2, shape: "dot", size: 2.5, borderWidth: 0, chosen: false, color: theme.tint(box.about.colour, box.about.faint ? 0.5 : 1) });
      return `${side} ${id}`;
    };
    const edges = drawing.edges.map((edge) => ({
      from: port(edge.from, 1), to: port(edge.to, 0), dashes: edge.dashes ?? false, width: 1.5, chosen: false, color: this.edgeColour(byId.get(edge.from).about, byId.get(edge.to).about, theme),
    }));
    this.boxes = byId;
    this.network ??= this.create(drawing.options);
    this.node.style.height = `${height}px`;
    this.network.setSize(`${width}px`, `${height}px`);
    this.network.setData({ nodes: [...nodes, ...ports.values()], edges });
    this.network.moveTo({ position: { x: width / 2, y: height / 2 }, scale: 1 });
    this.network.redraw();
    return boxes;
  }

  create(options) {
    const network = new vis.Network(this.node, {}, { ...options, layout: { improvedLayout: false } });
    const at = (id) => this.boxes.get(id)?.about;
    network.on("click", ({ nodes }) => at(nodes[0]) && this.explorer.follow(at(nodes[0])));
    network.on("hoverNode", ({ node }) => this.explorer.point(at(node)));
    network.on("blurNode", () => this.explorer.point(null));
    this.node.firstChild.tabIndex = -1; // The links laid over the nodes take the keyboard.
    return network;
  }

  edgeColour(from, to, theme) {
    return theme.tint((from.role === "broader" ? from : to).colour, to.faint ? 0.42 : 0.8);
  }

  words(about) {
    return [about.mark, about.code, about.text].filter(Boolean).join(" ");
  }

  // Each column is as wide as its longest label wants, and the widest give way first.
  columns(nodes, font, width) {
    const wanted = new Map();
    for (const { column, about } of [...nodes].sort((a, b) => a.column - b.column)) {
      const own = Math.min(NODE.widest, measure(this.words(about), font) + 2 * NODE.padX + 8);
      wanted.set(column, Math.max(wanted.get(column) ?? 120, own));
    }
    const crowded = (column) => (nodes.filter((node) => node.column === column).length > 8 ? 1.8 : 1);
    const total = (cap) => [...wanted].reduce((sum, [column, wide]) => sum + Math.min(wide, cap * crowded(column)), 0);
    const room = width - 24 - NODE.gap * (wanted.size - 1);
    let cap = NODE.widest;
    while (total(cap) > room && cap > 40) cap -= 4;
    const gap = Math.min(130, NODE.gap + (room - total(cap)) / wanted.size);
    let x = (width - total(cap) - gap * (wanted.size - 1)) / 2;
    return new Map([...wanted].map(([column, wide]) => {
      const placed = { x, width: Math.min(wide, cap * crowded(column)) };
      x += placed.width + gap;
      return [column, placed];
    }));
  }

  renderer({ about, lines, x, y, width, height }, theme) {
    return ({ ctx, state }) => ({
      nodeDimensions: { width, height },
      drawNode() {
        ctx.save();
        ctx.beginPath();
        ctx.roundRect(x, y, width, height, 8);
        ctx.fillStyle = theme.tint(about.colour, (about.chosen ? 0.34 : about.faint ? 0.03 : about.dashed ? 0.08 : 0.16) + (state.hover ? 0.1 : 0));
        ctx.strokeStyle = theme.tint(about.colour, about.chosen ? 1 : about.faint ? 0.42 : 0.7);
        ctx.lineWidth = about.chosen ? 2 : 1;
        ctx.setLineDash(about.dashed ? [4, 3] : []);
        ctx.fill();
        ctx.stroke();
        Object.assign(ctx, { font: `${about.chosen ? 600 : 400} ${FONT_SIZE}px ${theme.font}`, fillStyle: theme.ink(about.faint ? 0.78 : 1), textAlign: "left", textBaseline: "middle" });
        lines.forEach((line, i) => ctx.fillText(line, x + NODE.padX, y + height / 2 + (i - (lines.length - 1) / 2) * (LINE_HEIGHT - 1) + 1));
        ctx.restore();
      },
    });
  }

  close() {
    this.network?.destroy();
  }
}
