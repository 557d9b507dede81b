// How concepts look: as suggestions, labels, choices, and as the evidence for one of them.
const percent = (share) => (share < 0.005 ? "<1%" : share > 0.995 ? "99%" : `${Math.round(share * 100)}%`);

// The second click of a double click would land on the row that has just moved up.
const onFirstClick = (action) => (event) => {
  event.stopPropagation();
  if (event.detail > 0) event.currentTarget.blur(); // Leave Enter and Space to the list.
  if (event.detail <= 1) action();
};

function button(selector, label, key, action, attributes = {}) {
  const options = { type: "button", "aria-keyshortcuts": key, onclick: onFirstClick(action) };
  return el(selector, { ...options, ...attributes }, label, key && el("kbd", { "aria-hidden": "true" }, key));
}

function iconButton(selector, sign, label, action) {
  return button(`button.icon${selector}`, sign, null, action, { title: label, "aria-label": label, tabindex: -1 });
}

function name(card) {
  return el(
    ".name",
    {},
    card.code && el("span.code", {}, card.code),
    el("span.label", {}, card.label),
    card.retired && el("span.tag.warn", {}, "retired"),
    card.successor && el("span.tag", {}, "successor"),
  );
}

function path(card) {
  const step = (label, place) => [
    el("span.step", {}, label),
    card.steps?.length > place && el("span.chance", {}, percent(card.steps[place])),
  ];
  const steps = card.above.map(step);
  if (card.steps?.length) steps.push(step(card.label, card.above.length));
  const parts = steps.map((one, place) => [place > 0 && el("span.arrow", {}, "›"), one]);
  return steps.length > 0 && el(".path", { title: card.above.join(" › ") }, parts);
}

function row(selector, card, focused, onclick, ...children) {
  const attributes = { role: "option", "aria-selected": String(focused), "data-id": card.id, onclick };
  return el(`li.row${selector}`, attributes, children);
}

function suggestionRow(card, focused, desk) {
  const bar = el("span.bar");
  bar.style.setProperty("--share", card.score ?? 0);
  return row(
    ".suggestion", card, focused, () => desk.focusOn(card.id),
    el(".score", {}, card.score !== undefined && [percent(card.score), bar]),
    el(".what", {}, name(card), path(card)),
    iconButton(".yes", "✓", "Accept", () => desk.accept(card)),
    iconButton(".no", "✕", "Reject", () => desk.reject(card)),
  );
}

function labelRow(card, focused, desk) {
  return row(
    ".chosen", card, focused, () => desk.focusOn(card.id),
    name(card),
    iconButton(".no", "✕", "Remove", () => desk.reject(card)),
  );
}

function rejectedRow(card, desk) {
  const restore = card.offered && button("button.link", "Accept after all", null, () => desk.accept(card));
  return el("li.refused", { "data-id": card.id }, name(card), restore);
}

function evidence(card, desk) {
  if (!card) return el("p.muted", {}, "Move to a suggestion to see why it is here.");
  const fact = (title, ...value) => [el("dt", {}, title), el("dd", {}, value)];
  const similar = (card.similar ?? []).map((other) =>
    button("button.link.similar", `${percent(other.similarity)} · ${other.title}`, null, () => desk.open(other.id)),
  );
  const none = !card.term && !similar.length;
  return [
    name(card),
    el(
      "dl",
      {},
      card.above.length > 0 && fact("Path", path(card)),
      card.term && fact("Matched", `“${card.term}”`),
      similar.length > 0 && fact("Also on", similar),
      card.scope && fact("Scope", card.scope),
      none && fact("Evidence", "No passage names it, and no similar document has it."),
    ),
  ];
}
