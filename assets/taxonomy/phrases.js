// The card's learned phrases.
const FIRST_PHRASES = 4;

class PhraseSection extends FetchedSection {
  constructor(part) {
    super(part, "phrases", "Learned phrases");
  }

  reset() {
    super.reset();
    this.confirming = null;
  }

  act(action, words) {
    this.confirming = null;
    super.act(action, words);
  }

  row({ words, counts }) {
    const actions = [
      this.button("Block", words, () => this.act("block", words)),
      this.button("Make synonym", words, () => this.change({ confirming: words, message: null }, ".confirm button")),
    ];
    const confirm = el("div.confirm", {},
      el("p", {}, "As a synonym, these words stay in the taxonomy even if their documents are deleted. Check that they name no person."),
      el("div.tags", {}, this.button("Make synonym", words, () => this.act("synonym", words)), this.button("Cancel", words, () => this.change({ confirming: null }))));
    const confirming = this.confirming === words;
    return el("li", {}, el("div.phrase", {}, el("b", {}, words), !confirming && el("span.tags", {}, actions)), el("div.muted", {}, counts), confirming && confirm);
  }

  blockedRow(words) {
    return el("li.blocked", {}, el("div.phrase", {}, el("span", {}, el("s", {}, words), el("span.muted", {}, " blocked")), this.button("Unblock", words, () => this.act("unblock", words))));
  }

  body({ ready = true, lead, phrases = [], blocked = [] }) {
    const [shown, more] = this.folded(phrases, FIRST_PHRASES);
    const chip = ({ words, marked }) => el("span.chip", {}, words, !marked && el("span.muted", {}, " guessed"));
    return [
      !ready && el("p.muted", {}, "Reading the finished documents…"),
      lead && phrases.length + blocked.length > 0 && el("ul", {}, shown.map((phrase) => this.row(phrase)), more && el("li", {}, more), blocked.map((words) => this.blockedRow(words))),
      !lead && phrases.length > 0 && el("div.tags", {}, shown.map(chip), more),
    ];
  }
}
