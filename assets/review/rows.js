// How concepts look: as suggestions, labels and choices.
const percent = (share) => (share < 0.005 ? "<1%" : share > 0.995 ? "99%" : `${Math.round(share * 100)}%`);
const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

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

// Unlike other buttons, it counts every click of a quick run.
function stepButton(sign, label, action) {
  const onmousedown = (event) => event.preventDefault(); // The keys stay where they were.
  return el("button.icon", { type: "button", title: label, "aria-label": label, tabindex: -1, onclick: action, onmousedown }, sign);
}

const incompleteTag = (card, component) => card.offered && card.incomplete && el("span.tag.quiet", {}, `not ${component.actions.complete}`);

function name(card, ...tags) {
  return el(
    "span.name",
    {},
    card.code && el("span.code", {}, card.code),
    el("span.label", {}, card.label),
    card.retired && el("span.tag.warn", {}, "retired"),
    tags,
  );
}

// With `steps`, each node has TAMLEC's probability beside it. Where labels are long, a row
// has room for only the `nearest` two. Any other path wraps, so that no name is cut.
function path(card, steps = [], nearest = false) {
  const labels = steps.length ? [...card.above, card.label] : card.above.slice(nearest ? -2 : 0);
  const parts = labels.map((label, place) => [
    place > 0 && el("span.arrow", {}, "›"),
    el("span.step", {}, label),
    place < steps.length && el("span.chance", {}, percent(steps[place])),
  ]);
  return parts.length > 0 && el(nearest ? ".path.nearest" : ".path", { title: card.above.join(" › ") }, parts);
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

// A proposed extension stands out as a tag, where at the end of a long title it would be missed.
function suggestedName(card, tags, { actions }) {
  if (!card.extension) return name(card, tags);
  const title = `This ${actions.extension} is a proposal. N takes another.`;
  const proposal = el("span.tag.quiet.extension", { title }, `${actions.extension}: ${card.extension.meaning}`);
  return name({ ...card, label: card.extension.of.label }, proposal, tags);
}

const verdictButtons = (card, { labelling }) => [
  iconButton(".yes", "✓", "Accept", () => labelling.choose(card)),
  iconButton(".no", "✕", "Reject", () => labelling.reject(card)),
];

function principalButton(selector, label, key, card, { actions, labelling }) {
  const about = `Confirm ${card.code || card.label} as the ${actions.principal}`;
  return button(`button.proposal${selector}`, label, key, () => labelling.markPrincipal(card), { title: about, "aria-label": about });
}

function suggestionRow(card, focused, component) {
  const { showsContext, longLabels } = component.view.system;
  const flag = showsContext && Object.keys(FLAGS).find((kind) => card.flags?.includes(kind));
  const tags = [
    incompleteTag(card, component),
    card.reason && el("span.tag", {}, REASONS[card.reason]),
    card.covers && el("span.tag", {}, "broader"),
    flag && el("span.tag.warn", {}, FLAGS[flag]),
    card.sided && el("span.tag.warn", {}, `text says ${card.side}`),
    card.unstated && el("span.tag.quiet", { title: "Only similar documents support it." }, "not stated in the text"),
    card.rarity && el("span.tag.quiet", {}, card.rarity),
  ];
  return row(
    ".suggestion", card, focused, () => component.focusOn(card.id),
    score(card),
    el(".what", {}, suggestedName(card, tags, component), path(card, [], longLabels)),
    verdictButtons(card, component),
  );
}

// The words behind a label, in short, or that it has none.
function support(card, { state, mentions, layout, view }) {
  const marks = state.marks.supporting(card.id);
  if (marks.length) return { kind: marks[0].suggested ? "kept" : "own", text: layout.text.quote(marks[0]), others: marks.length - 1 };
  if (view.blind) return { kind: "none", text: "no words marked" };
  if (mentions.of(card).some(({ stray }) => !stray)) return { kind: "unmarked", text: "words not marked" };
  return { kind: "none", text: card.passages ? "no supporting words" : "" };
}

function labelRow(card, position, { kind, text, others }, component) {
  const { state } = component;
  const warned = state.unresolved.some((warning) => warning.concepts.includes(card.id));
  const line = row(
    warned ? ".chosen.warned" : ".chosen", card, card.id === state.focus, () => component.focusOn(card.id),
    el("span.number", {}, position + 1),
    state.principal === card.id && el("span.principal", { role: "img", "aria-label": capitalised(component.actions.principal ?? "principal") }, "★"),
    component.editable && state.likelyPrincipal === card && principalButton(".icon", "☆", null, card, component),
    warned && el("span.alarm", { role: "img", "aria-label": "Has a warning" }, "!"),
    name(card),
    el(`span.support.${kind}`, { title: text }, text),
    others > 0 && el("span.others", { title: counted(others, "other mark") }, `+${others}`),
    iconButton(".no", "✕", "Remove", () => component.labelling.reject(card)),
  );
  return Object.assign(line, {
    draggable: true,
    ondragstart: (event) => event.dataTransfer.setData("application/x-concept", card.id),
    ondragover: (event) => event.preventDefault(),
    ondrop: (event) => {
      event.preventDefault();
      const dragged = state.labels.find(({ id }) => id === event.dataTransfer.getData("application/x-concept"));
      if (dragged) component.labelling.place(dragged, position);
    },
  });
}

function rejectedRow(card, component) {
  const restore = card.offered && button("button.link", "Accept after all", null, () => component.labelling.choose(card));
  return el("li.refused", { "data-id": card.id }, name(card), restore);
}
