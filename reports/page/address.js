// All that the reader has chosen lives in the page's address, so that a reload, Back and a link that is sent
// on all show the same view. Views change the address, and draw themselves from it.

/** @typedef {Record<string, string | string[] | undefined>} Settings */

export class Address {
  /** @param {() => void} draw Called after each change. */
  constructor(draw) {
    this.draw = draw;
    this.settings = new URLSearchParams(location.hash.slice(1));
    addEventListener("popstate", () => {
      this.settings = new URLSearchParams(location.hash.slice(1));
      draw();
    });
  }

  /** @param {string} key */
  get(key) {
    return this.settings.get(key) ?? undefined;
  }

  /** @param {string} key */
  getAll(key) {
    return this.settings.getAll(key);
  }

  /**
   * The setting if it is one of the choices, and else the first of them.
   * @template {string} Choice
   * @param {string} key
   * @param {Choice[]} choices
   */
  oneOf(key, choices) {
    return choices.find((choice) => choice === this.get(key)) ?? choices[0];
  }

  /**
   * A step that Back undoes.
   * @param {Settings} changes
   */
  go(changes) {
    const before = `${this.settings}`;
    this.apply(changes);
    if (`${this.settings}` !== before) history.pushState(null, "", `#${this.settings}`);
    this.draw();
  }

  /**
   * A change too small for a step of its own, such as a typed letter.
   * @param {Settings} changes
   */
  amend(changes) {
    this.apply(changes);
    history.replaceState(null, "", `#${this.settings}`);
    this.draw();
  }

  /** @param {Settings} changes */
  apply(changes) {
    for (const [key, values] of Object.entries(changes)) {
      this.settings.delete(key);
      for (const value of [values ?? []].flat()) this.settings.append(key, value);
    }
    this.settings.sort();
  }
}
