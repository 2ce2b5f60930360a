// Filters and keys for the report, which reads well without them. The state is the address's fragment, such as
// `#ANCHOR&cause=timestamp&search=lib&noise=hide`, so that any view can be shared as a link.

/** @typedef {{anchor: string, cause: string, search: string, quiet: boolean}} State */
/** @typedef {{element: HTMLDetailsElement, parent: Entry | undefined, path: string, causes: string[]}} Entry */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function byId(id, type) {
  const element = document.getElementById(id);
  if (element instanceof type) return element;
  throw new Error(`The page has no #${id}.`);
}

/** A filter unfolds what it finds, unless that is more than anyone would read. */
const mostUnfolded = 200;

const tools = byId("tools", HTMLElement);
const searchBox = byId("search", HTMLInputElement);
const causeMenu = byId("cause", HTMLSelectElement);
const quietBox = byId("quiet", HTMLInputElement);

/** @type {Map<Element | null, Entry>} */
const entries = new Map();
document.querySelectorAll("details").forEach((element) => {
  if (!element.classList.contains("node")) return;
  const parent = entries.get(element.parentElement);
  // The root is left out of the paths, since its name would match everything.
  const path = parent ? `${parent.path}/${element.querySelector("b")?.textContent}`.toLowerCase() : "";
  entries.set(element, { element, parent, path, causes: element.dataset.causes?.split(" ") ?? [] });
});

/** @returns {State} */
function stateOfAddress() {
  const fragment = location.hash.slice(1);
  const fields = new URLSearchParams(fragment);
  const first = fragment.split("&")[0];
  return {
    anchor: first.includes("=") ? "" : first,
    cause: fields.get("cause") ?? "",
    search: fields.get("search") ?? "",
    quiet: fields.get("noise") === "hide",
  };
}

/**
 * @param {string} anchor
 * @returns {State}
 */
function stateOfControls(anchor) {
  return { anchor, cause: causeMenu.value, search: searchBox.value, quiet: quietBox.checked };
}

/** @param {State} state */
function fragmentOf({ anchor, cause, search, quiet }) {
  const fields = [anchor, cause && `cause=${cause}`, search && `search=${encodeURIComponent(search)}`];
  return "#" + [...fields, quiet && "noise=hide"].filter(Boolean).join("&");
}

/**
 * Shows the nodes that pass every filter, and those around them.
 * @param {State} state
 */
function filter({ cause, search, quiet }) {
  const words = search.toLowerCase().split(" ").filter(Boolean);
  const narrows = cause !== "" || words.length > 0;
  /** @type {Set<Entry>} */
  const shown = new Set();
  for (const entry of entries.values()) {
    if (quiet && entry.element.classList.contains("noise")) continue;
    if ((cause && !entry.causes.includes(cause)) || !words.every((word) => entry.path.includes(word))) continue;
    for (let at = /** @type {Entry | undefined} */ (entry); at && !shown.has(at); at = at.parent) shown.add(at);
  }
  if (narrows && shown.size <= mostUnfolded) shown.forEach(({ element }) => (element.open = true));
  for (const entry of entries.values()) entry.element.hidden = !shown.has(entry);
  byId("status", HTMLOutputElement).value = narrows || quiet ? `${shown.size} of ${entries.size} shown` : "";
}

/**
 * @param {Entry} entry
 * @param {ScrollLogicalPosition} block
 */
function goTo(entry, block) {
  for (let at = entry.parent; at; at = at.parent) at.element.open = true;
  const heading = entry.element.querySelector("summary");
  heading?.focus({ preventScroll: true });
  heading?.scrollIntoView({ block });
}

function followAddress() {
  const state = stateOfAddress();
  searchBox.value = state.search;
  causeMenu.value = state.cause;
  // A cause that this report does not have must not hide it all.
  if (causeMenu.selectedIndex < 0) causeMenu.value = "";
  quietBox.checked = state.quiet;
  filter(stateOfControls(""));
  const target = entries.get(document.getElementById(state.anchor));
  if (target) {
    target.element.open = true;
    goTo(target, "start");
  } else if (causeMenu.value) {
    byId("top", HTMLElement).scrollIntoView();
  }
}

function followControls() {
  const state = stateOfControls("");
  history.replaceState(null, "", fragmentOf(state));
  filter(state);
}

/**
 * A link to a node keeps the filters, unless they hide it.
 * @param {MouseEvent} event
 */
function followLink(event) {
  if (!(event.target instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const address = event.target.getAttribute("href") ?? "";
  const target = entries.get(document.getElementById(address.slice(1)));
  if (!target || target.element.hidden) return;
  event.preventDefault();
  history.pushState(null, "", fragmentOf(stateOfControls(target.element.id)));
  followAddress();
}

/**
 * @param {Entry} entry
 * @returns {boolean}
 */
function isUnfolded({ parent }) {
  return !parent || (parent.element.open && isUnfolded(parent));
}

/** @param {Entry} entry */
function showsRealChange({ element }) {
  return element.matches(".real[data-causes], .unproven[data-causes], [data-gap]");
}

/**
 * @param {1 | -1} direction
 * @param {(entry: Entry) => boolean} wanted
 */
function step(direction, wanted) {
  const list = [...entries.values()];
  if (direction < 0) list.reverse();
  const current = document.activeElement?.closest(".node");
  const rest = list.slice(list.findIndex((entry) => entry.element === current) + 1);
  const next = rest.find((entry) => !entry.element.hidden && wanted(entry));
  if (!next) return;
  if (wanted === showsRealChange) next.element.open = true;
  goTo(next, wanted === showsRealChange ? "start" : "nearest");
}

/** @param {boolean} open */
function setAllOpen(open) {
  for (const { element, parent } of entries.values()) element.open = open || !parent;
}

/** @type {Record<string, (() => void) | undefined>} */
const keys = {
  j: () => step(1, isUnfolded),
  k: () => step(-1, isUnfolded),
  n: () => step(1, showsRealChange),
  p: () => step(-1, showsRealChange),
  e: () => setAllOpen(true),
  c: () => setAllOpen(false),
  h: () => quietBox.click(),
  "/": () => searchBox.focus(),
};

/** @param {KeyboardEvent} event */
function followKey(event) {
  if (event.target === searchBox && ["Enter", "Escape"].includes(event.key)) searchBox.blur();
  const isTyping = event.target === searchBox || event.target === causeMenu;
  const action = isTyping || event.ctrlKey || event.metaKey || event.altKey ? undefined : keys[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

// A large report leaves most bodies in noscript elements, where they cost little until they come into view.
// That text is the report's own markup, in which everything from the inputs is already escaped.
const builder = new IntersectionObserver(
  (sightings) => {
    for (const { target, isIntersecting } of sightings) {
      if (!isIntersecting) continue;
      builder.unobserve(target);
      target.classList.remove("deferred");
      target.innerHTML = target.textContent ?? "";
    }
  },
  { rootMargin: "100% 0px" },
);
document.querySelectorAll(".deferred").forEach((body) => builder.observe(body));

tools.hidden = false;
tools.addEventListener("input", followControls);
byId("expand", HTMLElement).addEventListener("click", () => setAllOpen(true));
byId("collapse", HTMLElement).addEventListener("click", () => setAllOpen(false));
addEventListener("click", followLink);
addEventListener("keydown", followKey);
addEventListener("hashchange", followAddress);
followAddress();
