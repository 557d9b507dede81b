// One script serves every part of the page; the data says which part this is.
const PARTS = { bar: Bar, explorer: Explorer, tasks: Tasks, sharing: Sharing, never: NeverSuggested };

export default function (host) {
  const { data, parentElement: root } = host;
  if (!root.taxonomyPart?.node.isConnected) {
    root.taxonomyPart?.node.remove();
    root.taxonomyPart = new PARTS[data.part](root);
  }
  const part = root.taxonomyPart;
  const state = JSON.stringify(data);
  part.host = host;
  if (state !== part.state) part.draw(data);
  part.state = state;
}
