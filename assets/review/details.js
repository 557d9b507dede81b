// All that is known about the focused concept: why it is here, and what the taxonomy says of it.
const fact = (title, ...value) => [el("dt", {}, title), el("dd", {}, value)];
const parted = (parts) => parts.map((part, place) => [place > 0 && el("span.dot", {}, " · "), part]);

function details(card, mentions, current, phrases, component) {
  if (!card) return el("p.muted", {}, "Move to a concept to see its path, notes and evidence.");
  const take = (other, ...insteadOf) => () => {
    if (component.picker.query) component.picker.close();
    component.labelling.choose(other, ...insteadOf);
  };
  const link = (other, action) => button("button.link", `${other.code} ${other.label}`.trim(), null, action);
  const related = (card.related ?? []).map((other) => link(other, take(other)));
  const { noteKinds } = component.view.system;
  return el(
    "dl",
    {},
    card.sided && fact("Side", `The text says ${card.side}: `, link(card.sided, take(card.sided, card)), el("kbd", {}, "T")),
    card.covers && fact("Broader", broaderChance(card.covers)),
    matched(mentions, current, component),
    card.scope && fact("Scope", card.scope),
    notesOf(card, noteKinds.filter(({ instruction }) => instruction)),
    related.length > 0 && fact("Related", parted(related)),
    similarDocuments(card, mentions, component),
    phrases.length > 0 && fact("Learned", parted(phrases.map((words) => `“${words}”`))),
    card.above.length > 0 && fact("Path", path(card, card.steps)),
    notesOf(card, noteKinds.filter(({ instruction }) => !instruction)),
  );
}

function broaderChance({ chance, narrower }) {
  return `Roughly ${percent(chance)} that it or one of these applies, though none is likely alone: ${narrower.join("; ")}.`;
}

// The text's own words come first: a name may match by its stems, or only in part.
function matched(mentions, current, component) {
  if (!current) return null;
  const context = Object.entries(FLAGS).map(([flag, words]) => {
    const count = mentions.filter(({ flags }) => flags.includes(flag)).length;
    return count > 0 && el("span.tag.warn", {}, count < mentions.length ? `${words} in ${count} of ${mentions.length}` : words);
  });
  const { term, learned, lexicon, partial, nonPreferred, mark } = current;
  const written = component.layout.text.quote(current);
  const named = term && written.toLowerCase() !== term.toLowerCase() && `, ${partial ? "part of" : "for"} “${term}”`;
  const origin = learned ? ", learned from earlier documents" : [named, lexicon ? ", from the lexicon" : nonPreferred && ", a non-preferred term"];
  return fact(mark?.suggested === false ? "Marked" : "Matched", `“${written}”`, el("span.muted", {}, origin), context);
}

function notesOf({ notes = [] }, kinds) {
  return kinds.map(({ kind, title }) => {
    const stated = notes.filter((note) => note.kind === kind);
    const lines = Array.from(new Set(stated.map(({ on }) => on)), (node) => {
      const texts = stated.filter(({ on }) => on === node).map(({ text }) => text.replace(/^, /, ""));
      return el("p", {}, node && el("span.muted", {}, `At ${node}: `), texts.join(" · ").replaceAll(": · ", ": "));
    });
    return lines.length > 0 && fact(title, lines);
  });
}

function similarDocuments({ similar, rarity, seen }, mentions, component) {
  const links = (similar ?? []).map((other) =>
    button("button.link.similar", `${percent(other.similarity)} · ${other.title}`, null, () => component.open(other.id)),
  );
  return [
    links.length > 0 && fact("Also on", links),
    similar && !mentions.length && !links.length && fact("Evidence", "No passage names it, and no similar document has it."),
    rarity && fact("Used", seen ? `On only ${counted(seen, "finished document")}.` : "On no finished document yet."),
  ];
}
