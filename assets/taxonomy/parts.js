// What the page's parts share: links, colours, and fitting text into a box.
const FONT_SIZE = 14;
const LINE_HEIGHT = FONT_SIZE * 1.3;

class Part {
  constructor(root, className) {
    this.node = el(`div.part.${className}`);
    root.append(this.node);
  }

  follow(entry) {
    if (entry.leave) this.host.setTriggerValue("leave", entry.leave);
    else this.host.setTriggerValue("go", entry.link);
  }

  // A real link, which opens in a new tab or is copied like any other. A plain click stays here.
  link(selector, entry, ...children) {
    const { page, ...query } = entry.leave ?? {};
    const project = new URLSearchParams(location.search).get("project");
    const href = page ? `${page}?${new URLSearchParams({ project, ...query })}` : `?${new URLSearchParams(entry.link)}`;
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.follow(entry);
    };
    return el(`a${selector}`, { href, onclick }, children.length ? children : named(entry));
  }

  pager(pager) {
    const step = (link, sign, name) => {
      const node = link ? this.link(".step", { link }, sign) : el("span.step", { "aria-hidden": "true" }, sign);
      if (link) Object.assign(node, { ariaLabel: name, title: name });
      return node;
    };
    return pager && el("nav.pager", { "aria-label": "Pages" }, step(pager.previous, "‹", "Previous page"), pager.text, step(pager.next, "›", "Next page"));
  }

  // Drawing replaces the links, and would drop someone who uses the keyboard back at the top.
  keepingFocus(draw, fallback = () => null) {
    const had = this.node.getRootNode().activeElement;
    const name = (node) => node.ariaLabel ?? node.textContent;
    const byKeyboard = had?.matches("a:focus-visible");
    draw();
    if (!byKeyboard || had.isConnected) return;
    const same = [...this.node.querySelectorAll("a")].find((a) => a.className === had.className && name(a) === name(had));
    (same ?? fallback())?.focus();
  }
}

const named = (entry) => [entry.code && el("span.code", {}, entry.code), entry.code && " ", entry.label];
const number = (value) => value.toLocaleString("en");
const tinted = (node, colour) => (colour && node.style.setProperty("--hue", colour), node);
const dot = (colour) => tinted(el("i.dot"), colour);

// The theme's colours as numbers, since neither Plotly nor a canvas reads CSS variables.
function themeOf(node) {
  const style = getComputedStyle(node);
  const channels = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map(Number);
  const [ink, paper] = [channels(style.color), channels(style.backgroundColor)];
  const dark = paper[0] < 128;
  const over = (top, share) => `rgb(${top.map((value, i) => Math.round(value * share + paper[i] * (1 - share)))})`;
  return {
    font: style.fontFamily,
    paper: over(paper, 1),
    ink: (share = 1) => over(ink, share),
    tint: (hex, share) => over(hex.match(/\w\w/g).map((pair) => parseInt(pair, 16)), Math.min(1, dark ? share * 1.15 : share)),
  };
}

const ruler = document.createElement("canvas").getContext("2d");

function measure(text, font) {
  ruler.font = font;
  return ruler.measureText(text).width;
}

// Wrap text into at most `most` lines of `width` pixels, ending in an ellipsis if it is cut.
function wrap(text, font, width, most) {
  const lines = [];
  let rest = [...text.replace(/\s+/g, " ").trim()];
  while (rest.length && lines.length < most) {
    const last = lines.length === most - 1;
    if (measure(rest.join(""), font) <= width) return [...lines, rest.join("")];
    let [low, high] = [1, rest.length];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (measure(rest.slice(0, middle).join("") + (last ? "…" : ""), font) <= width) low = middle;
      else high = middle - 1;
    }
    const space = rest.lastIndexOf(" ", low);
    const cut = space > (last ? low - 8 : 0) && space > 0 ? space : low;
    const line = rest.slice(0, cut).join("");
    lines.push(last ? `${line.replace(/[\s·,]+$/, "")}…` : line);
    rest = rest.slice(rest[cut] === " " ? cut + 1 : cut);
  }
  return lines;
}
