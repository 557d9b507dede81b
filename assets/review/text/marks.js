// A document's marks as its decisions leave them, by the rules of the server's tally.
// Some words are {field, spans}, and a mark adds their concept. A change gives new Marks, so a copy can undo.
const sameWords = (a, b) => a.field === b?.field && String(a.spans) === String(b.spans);
const overlap = (a, b) => a.field === b.field && a.spans.some(([start, end]) => b.spans.some((span) => start < span[1] && span[0] < end));

const markOf = (concept, { field, spans }, suggested = false) => ({ concept, field, spans, suggested });
const markRecord = ({ concept, field, spans, suggested }) => ({ concept, spans, ...(field !== "text" && { field }), ...(suggested && { suggested }) });

class Marks {
  constructor(all = []) {
    this.all = all;
  }

  static from({ marks, wrongMarks }) {
    const read = (records, right) => records.map((record) => ({ field: "text", suggested: false, ...record, right }));
    return new Marks([...read(marks, true), ...read(wrongMarks, false)]);
  }

  // The latest decision on the same words and concept stands, but a person's outranks a suggestion's.
  with(marks, right) {
    let { all } = this;
    for (const mark of marks) {
      const earlier = all.find((other) => other.concept === mark.concept && sameWords(other, mark));
      if (!earlier || earlier.suggested || !mark.suggested) all = [...all.filter((other) => other !== earlier), { ...mark, right }];
    }
    return new Marks(all);
  }

  moved(old, concept) {
    const taken = this.all.filter((mark) => mark.right && mark.concept === old);
    return new Marks(this.all.filter((mark) => !taken.includes(mark))).with(taken.map((mark) => ({ ...mark, concept })), true);
  }

  // A curator's own come first, and stand for any kept evidence that they overlap.
  supporting(concept) {
    const right = this.all.filter((mark) => mark.right && mark.concept === concept);
    const own = right.filter((mark) => !mark.suggested);
    return [...own, ...right.filter((mark) => mark.suggested && !own.some((other) => overlap(mark, other)))];
  }

  removed(concept) {
    return this.all.filter((mark) => !mark.right && !mark.suggested && mark.concept === concept);
  }
}
