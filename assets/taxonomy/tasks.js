// The table of TATs, and the concepts that they share.
const TASK_COLUMNS = [
  ["size", "Concepts", "Every concept in the task"],
  ["width", "Width", "The most children that any of its concepts has"],
  ["depth", "Depth", "The steps on its longest path"],
  ["shared", "Shared", "Concepts that are also in another TAT"],
  ["documents", "Documents", "Finished documents with one of its concepts"],
];

class Tasks extends Part {
  constructor(root) {
    super(root, "tasks");
    this.body = el("div.scroll");
    this.foot = el("footer");
    fill(this.node, el("div.pane", {}, this.body, this.foot));
  }

  draw({ rows, pager, measure }) {
    const largest = Math.max(...rows.map((row) => row.size));
    const heads = [...TASK_COLUMNS.map(([, name, title]) => el("th", { title }, name)), el("th", { title: measure }, "Accuracy")];
    const line = (row) => tinted(el("tr", { "aria-current": row.chosen && "true", onclick: (event) => event.target.closest("a") || this.follow(row) },
      el("th", { scope: "row", title: row.label },
        el("div.name", {}, dot(), this.link("", row)),
        el("i.size", { style: `width: calc((100% - 1.1rem) * ${row.size / largest})` })),
      TASK_COLUMNS.map(([key]) => el("td", {}, number(row[key]))),
      el("td", {}, row.tested ? [`${Math.round(100 * row.accuracy)}% `, el("span.muted", {}, `of ${number(row.tested)}`)] : el("span.muted", {}, "–")),
      el("td", {}, el(`span.tag.${row.state}`, {}, row.state))), row.colour);
    const first = !this.body.firstChild;
    this.keepingFocus(() => {
      fill(this.body, el("table", {}, el("thead", {}, el("tr", {}, el("th", {}, "TAT"), heads, el("th", {}, "Model"))), el("tbody", {}, rows.map(line))));
      fill(this.foot, el("div.keys", {}, measure), this.pager(pager));
    });
    if (first) this.body.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }
}

class Sharing extends Part {
  constructor(root) {
    super(root, "sharing");
  }

  draw({ title, none, pairs, actions }) {
    const pair = ({ tasks, count, entries }) => el("details", {},
      el("summary", {}, el("span", {}, tasks.map((task) => el("span.name", { title: task.label }, dot(task.colour), el("span", {}, task.label)))), el("span.muted", {}, number(count))),
      entryList(this, entries),
      count > entries.length && el("p.muted", {}, `and ${number(count - entries.length)} more`));
    this.keepingFocus(() => fill(this.node,
      el("section", { "aria-label": title }, el("h2", {}, title), el("div.pairs", {}, pairs.length ? pairs.map(pair) : el("p.muted", {}, none))),
      actions && el("div.actions", {}, actions.map((action) => this.link(".button", action)))));
  }
}
