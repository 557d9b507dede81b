// Whether the server can be reached. Streamlit's own box about that would cover the component and take
// its keys, so it is closed, and the component says it instead.
class Connection {
  constructor(onChange) {
    this.app = document.querySelector("[data-testid=stApp]");
    this.up = true;
    this.observer = new MutationObserver(() => {
      const up = this.app.dataset.testConnectionState === "CONNECTED";
      if (!up) document.querySelector("[data-testid=stDialog] button[aria-label=Close]")?.click();
      if (up === this.up) return;
      this.up = up;
      onChange();
    });
    this.observer.observe(document.body, { subtree: true, childList: true, attributeFilter: ["data-test-connection-state"] });
  }
}
