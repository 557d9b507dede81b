// Ask for one line of text: the reason for an override, or the comment on a hold.
class Prompt {
  constructor() {
    this.input = el("input", { type: "text", maxlength: 500, autocomplete: "off", required: "", pattern: ".*\\S.*" });
    const onsubmit = (event) => {
      event.preventDefault();
      this.node.close();
      this.answer(this.input.value.trim());
    };
    this.form = el("form", { onsubmit });
    this.node = el("dialog.prompt", {}, this.form);
  }

  ask(title, explanation, field, action, answer) {
    this.answer = answer;
    this.input.value = "";
    const cancel = button("button", "Cancel", "Esc", () => this.node.close());
    fill(
      this.form,
      el("h2", {}, title),
      el("p.muted", {}, explanation),
      el("label", {}, field, this.input),
      el(".moves", {}, cancel, el("button.primary", { type: "submit" }, action)),
    );
    this.node.showModal();
    this.input.focus();
  }

  type(key) {
    if (key === "Enter") this.form.requestSubmit();
    else typeInto(this.input, key);
  }
}
