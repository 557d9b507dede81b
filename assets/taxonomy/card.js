// The concept card.
const FIRST_CHIPS = 5;

function drawCard(part, card) {
  const tag = (item) => tinted(item.link ? part.link(".tag", item, item.text) : el("span.tag", {}, item.text), item.colour);
  const figures = Object.entries(card.figures).map(([name, value]) => el("div", {}, el("b", {}, value), el("span.muted", {}, name)));
  return [
    el("div.scroll", { tabindex: 0, role: "group", "aria-label": "Details" },
      el("h1", {}, named({ code: card.code, label: card.title })),
      el("div.tags", {}, card.tags.map(tag)),
      el("div.figures", {}, figures),
      coverage(card.coverage),
      card.sections.map((section) => (section.fetched ? part.fetched[section.fetched].show(section) : drawSection(part, section)))),
    card.actions?.length ? el("footer.actions", {}, card.actions.map((action) => part.link(".button", action))) : null,
  ];
}

function coverage(shares) {
  if (!shares.some((share) => share.count)) return null;
  const slice = (share) => tinted(el("i", { style: `flex-grow: ${share.count}` }), share.colour);
  return el("section", {},
    el("h2", {}, "Concepts by use"),
    el("div.stack", { "aria-hidden": "true" }, shares.filter((share) => share.count).map(slice)),
    el("div.keys", {}, shares.map((share) => el("span", {}, dot(share.colour), `${number(share.count)} ${share.text}`))));
}

function drawSection(part, { title, texts = [], chips = [], paths = [], entries = [], buttons = [] }) {
  const steps = (path) => el("p.path", {}, path.map((step, i) => [i ? el("span.muted", {}, " › ") : null, part.link("", step)]));
  const body = [
    ...texts.map((text) => el("p", {}, text)),
    ...paths.map(steps),
    chips.length ? chipList(chips) : null,
    entries.length ? entryList(part, entries) : null,
    buttons.length ? el("div.tags", {}, buttons.map((button) => neverButton(part, button))) : null,
  ].filter(Boolean);
  return body.length ? el("section", { "aria-label": title }, el("h2", {}, title), body) : null;
}

// MeSH gives some concepts dozens of synonyms, which would push the rest out of sight.
function chipList(names) {
  const chips = names.map((name) => el("span.chip", {}, name));
  const more = el("button.chip", { onclick: () => fill(list, chips) }, `${names.length - FIRST_CHIPS} more`);
  const list = el("div.tags", {}, names.length > FIRST_CHIPS + 1 ? [chips.slice(0, FIRST_CHIPS), more] : chips);
  return list;
}

function entryList(part, entries) {
  const item = (entry) => el("li", { title: entry.label }, part.link("", entry), entry.figure && el("span.muted", {}, entry.figure));
  return el("ul.entries", {}, entries.map(item));
}
