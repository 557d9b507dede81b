// A document's title or text. Offsets are the server's code points; JavaScript counts two for an emoji.
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const ATTACHED = String.raw`[\p{M}\u00ad\u200c\u200d]*`;
// A script without spaces is selected by the character. A number keeps its decimals.
const WORD = new RegExp(String.raw`${UNSPACED}${ATTACHED}|(?:(?!${UNSPACED})[\p{L}\p{N}]${ATTACHED}|(?<=\d)[.,](?=\d))+`, "gu");

// How many of the sorted items come before the first that fails the test.
function countWhile(items, test) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle], middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

// Each character as find compares it, with no case or accent, and where in the text it came from.
function folded(text) {
  const known = new Map();
  const fold = (letter) => letter.toLowerCase().normalize("NFD").replace(/[\p{Mn}\u00ad]/gu, "").replace("ς", "σ").replace("’", "'").replace(/\s/, " ");
  const [letters, origins] = [[], []];
  let offset = 0;
  for (const letter of text) {
    if (!known.has(letter)) known.set(letter, fold(letter));
    const plain = known.get(letter);
    if (plain && (plain !== " " || letters.at(-1) !== " ")) {
      letters.push(plain);
      for (let unit = 0; unit < plain.length; unit++) origins.push(offset);
    }
    offset++;
  }
  origins.push(offset);
  return { plain: letters.join(""), origins };
}

class Field {
  constructor(name, text) {
    Object.assign(this, { name, text });
    this.wide = Array.from(text.matchAll(/[\u{10000}-\u{10FFFF}]/gu), (match) => match.index);
  }

  toUnits(offset) {
    return offset + countWhile(this.wide, (unit, before) => unit - before < offset);
  }

  fromUnits(unit) {
    return unit - countWhile(this.wide, (other) => other < unit);
  }

  quote(spans) {
    return spans.map(([start, end]) => this.text.slice(this.toUnits(start), this.toUnits(end))).join(" … ");
  }

  words() {
    return Array.from(this.text.matchAll(WORD), ({ index, 0: word }) => ({
      field: this.name,
      start: this.fromUnits(index),
      end: this.fromUnits(index + word.length),
    }));
  }

  find(typed) {
    const { plain, origins } = (this.folded ??= folded(this.text));
    const wanted = folded(typed).plain;
    const hits = [];
    if (!wanted.trim()) return hits;
    for (let at = plain.indexOf(wanted); at >= 0; at = plain.indexOf(wanted, at + wanted.length)) {
      const after = at + wanted.length;
      const whole = !/[\p{L}\p{N}]/u.test(`${plain[at - 1] ?? ""}${plain[after] ?? ""}`);
      hits.push({ field: this.name, start: origins[at], end: Math.max(origins[after], origins[after - 1] + 1), whole });
    }
    return hits;
  }
}
