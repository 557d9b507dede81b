// Ticks on the scrollbar, which show where in a long text the mentions or the hits are.
const MOST_TICKS = 300;

class Ticks {
  constructor(view) {
    Object.assign(this, { view, places: [] });
    this.node = el(".ticks", { "aria-hidden": "true" });
    this.observer = new ResizeObserver(() => this.draw(this.places));
    this.observer.observe(view.scroller);
  }

  // Each place has a `kind`, and one may be `current`.
  draw(places) {
    const { scroller } = this.view;
    const every = Math.ceil(places.length / MOST_TICKS);
    this.places = places.filter((place, n) => place.current || n % every === 0);
    const { scrollHeight, clientHeight, clientWidth } = scroller;
    redraw(this.node, [this.places, scrollHeight, clientHeight, clientWidth], () => {
      if (scrollHeight <= clientHeight) return [];
      const top = scroller.getBoundingClientRect().top - scroller.scrollTop;
      return this.places.map((place) => {
        const tick = el(`.tick.${place.kind}${place.current ? ".current" : ""}`);
        tick.style.top = `${(100 * (this.view.box(place).top - top)) / scrollHeight}%`;
        return tick;
      });
    });
  }
}
