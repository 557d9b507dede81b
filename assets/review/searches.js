// Searches that were entered with the server out of reach. They outlive a reload, leave the list
// free meanwhile, and are put to the picker in turn once the server is back.
class WaitingSearches {
  constructor(component) {
    this.component = component;
    this.key = `lmtc-searches-${component.project}`;
    this.all = JSON.parse(sessionStorage.getItem(this.key)) ?? [];
  }

  set(all) {
    this.all = all;
    sessionStorage.setItem(this.key, JSON.stringify(all));
  }

  get summary() {
    return this.all.map(({ typed }) => `“${typed}”`).join(", ");
  }

  // The picker's search, if Enter waits for its results.
  keep() {
    const { picker, shown } = this.component;
    const { mode, typed, entry, column } = picker.query;
    if (!typed) return void (picker.entered = false);
    const search = { document: shown.id, mode, typed, entry, column, origin: picker.origin, insteadOf: picker.insteadOf, words: picker.words, moved: picker.moved };
    this.set(picker.resumed ? [search, ...this.all] : [...this.all, search]);
    picker.hide();
  }

  resume() {
    const { component } = this;
    const [search, ...rest] = this.all;
    if (!search || component.waiting || component.picker.query || component.find.open || component.selection.active || component.prompt.node.open) return;
    const here = search.document === component.shown?.id;
    if (!here && this.sought !== search) {
      this.sought = search;
      return component.open(search.document);
    }
    this.set(rest);
    if (here && component.editable) {
      component.picker.open(search.mode, search.origin, search.insteadOf, search.words);
      if (search.entry) component.picker.index.go({ entry: search.entry, column: search.column });
      component.picker.input.value = search.typed;
      component.picker.type("");
      Object.assign(component.picker, { entered: true, moved: search.moved, resumed: true });
    } else component.problem = `Your search for “${search.typed}” added nothing, since ${search.document} can no longer be changed.`;
  }
}
