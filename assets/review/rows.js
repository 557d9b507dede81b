// How concepts look: as suggestions, labels and choices.
const percent = (share) => (share < 0.005 ? "<1%" : share > 0.995 ? "99%" : `${Math.round(share * 100)}%`);
const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

const REASONS = { successor: "successor", machine: "machine-assigned", missing: "probably missing" };
// Weightiest first.
const FLAGS = { negated: "negated", family: "about a relative", hedged: "uncertain", historical: "in the past" };

// The second click of a double click would land on the row that has just moved up.
const onFirstClick = (action) => (event) => {
  event.stopPropagation();
  if (event.detail > 0) event.currentTarget.blur(); // Leave Enter and Space to the list.
  if (event.detail <= 1) action();
};

// Redraw a part only when its content changes: a button replaced under the mouse loses its click.
function redraw(node, content, draw) {
  const drawn = JSON.stringify(content);
  if (node.drawn !== drawn) fill(node, draw());
  node.drawn = drawn;
}

function button(selector, label, key, action, attributes = {}) {
  const options = { type: "button", "aria-keyshortcuts": key && key.replace(" ", "+"), onclick: onFirstClick(action) };
  return el(selector, { ...options, ...attributes }, label, key && el("kbd", { "aria-hidden": "true" }, key));
}

function iconButton(selector, sign, label, action) {
  return button(`button.icon${selector}`, sign, null, action, { title: label, "aria-label": label, tabindex: -1 });
}

function name(card, tagged = true, ...tags) {
  return el(
    "span.name",
    {},
    card.code && el("span.code", {}, card.code),
    el("span.label", {}, card.label),
    card.retired && el("span.tag.warn", {}, "retired"),
    tagged && card.offered && card.billable === false && el("span.tag.quiet", {}, "not billable"),
    tags,
  );
}

// With `steps`, each node has TAMLEC's probability beside it. ICD's titles are so long that a row
// has room for only the `nearest` two.
function path(card, steps = [], nearest = false) {
  const labels = steps.length ? [...card.above, card.label] : card.above.slice(nearest ? -2 : 0);
  const parts = labels.map((label, place) => [
    place > 0 && el("span.arrow", {}, "›"),
    el("span.step", {}, label),
    place < steps.length && el("span.chance", {}, percent(steps[place])),
  ]);
  return parts.length > 0 && el(".path", { title: card.above.join(" › ") }, parts);
}

function row(selector, card, focused, onclick, ...children) {
  const attributes = { role: "option", "aria-selected": String(focused), "data-id": card.id, onclick };
  return el(`li.row${selector}`, attributes, children);
}

function score(card) {
  if (card.score === undefined) return el(".score.rough", {}, card.covers && `≈${percent(card.covers.chance)}`);
  const bar = el("span.bar");
  bar.style.setProperty("--share", card.score);
  return el(".score", {}, percent(card.score), bar);
}

function suggestionRow(card, focused, desk) {
  // An act that forbids something is still about it, so only a coder's list shows a flag.
  const { icd } = desk.view;
  const flag = icd && Object.keys(FLAGS).find((kind) => card.flags?.includes(kind));
  const tags = [
    card.reason && el("span.tag", {}, REASONS[card.reason]),
    card.covers && el("span.tag", {}, "broader"),
    flag && el("span.tag.warn", {}, FLAGS[flag]),
    card.sided && el("span.tag.warn", {}, `text says ${card.side}`),
    card.rarity && el("span.tag.quiet", {}, card.rarity),
  ];
  return row(
    ".suggestion", card, focused, () => desk.focusOn(card.id),
    score(card),
    el(".what", {}, name(card, true, tags), path(card, [], icd)),
    iconButton(".yes", "✓", "Accept", () => desk.choose(card)),
    iconButton(".no", "✕", "Reject", () => desk.reject(card)),
  );
}

function labelRow(card, position, desk) {
  const { sheet } = desk;
  const warned = sheet.unresolved.some((warning) => warning.concepts.includes(card.id));
  const chip = row(
    warned ? ".chosen.warned" : ".chosen", card, card.id === sheet.focus, () => desk.focusOn(card.id),
    sheet.principal === card.id && el("span.principal", { role: "img", "aria-label": "Principal diagnosis" }, "★"),
    warned && el("span.alarm", { role: "img", "aria-label": "Has a warning" }, "!"),
    name(card, false),
    iconButton(".no", "✕", "Remove", () => desk.reject(card)),
  );
  return Object.assign(chip, {
    title: card.label,
    draggable: true,
    ondragstart: (event) => event.dataTransfer.setData("application/x-concept", card.id),
    ondragover: (event) => event.preventDefault(),
    ondrop: (event) => {
      event.preventDefault();
      const dragged = sheet.labels.find(({ id }) => id === event.dataTransfer.getData("application/x-concept"));
      if (dragged) desk.place(dragged, position);
    },
  });
}

function rejectedRow(card, desk) {
  const restore = card.offered && button("button.link", "Accept after all", null, () => desk.choose(card));
  return el("li.refused", { "data-id": card.id }, name(card, false), restore);
}
