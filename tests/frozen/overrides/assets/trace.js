// The pop-over that leads from a number back to its sources. All text arrives ready-made in numbers.json.
(() => {
  const loaded = new Map();
  let dialog = null;
  let opener = null;

  function traces() {
    const address = new URL("numbers.json", location.href).href;
    if (!loaded.has(address)) {
      const request = fetch(address).then((response) => response.json());
      request.catch(() => loaded.delete(address));
      loaded.set(address, request);
    }
    return loaded.get(address);
  }

  // Children are appended as nodes or text, never parsed, so labels from the data stay text.
  function make(tag, attributes, ...children) {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children.flat(3).filter(Boolean));
    return element;
  }
  const paragraph = (kind, ...children) => make("p", { class: kind }, children);
  const heading = (words) => paragraph("sp-eyebrow", words);
  const pairs = (rows) => make("dl", {}, rows.map(([term, said]) => [make("dt", {}, term), make("dd", {}, said)]));
  const label = (name) => make("span", { class: `sp-label sp-${name}` }, name[0].toUpperCase() + name.slice(1));

  function pointsOf(cell, result) {
    if (!result.public) return paragraph("sp-note", "The data are private, so the units' own values are not shown.");
    if (!cell.points.length) {
      return cell.pointCount > 0 && paragraph("sp-note", "There are too many units to list here: see the download.");
    }
    const values = cell.points.map((point) => point[1]).concat(result.zero ? [0] : []);
    const low = Math.min(...values);
    const span = Math.max(...values) - low;
    const place = (value) => `${span ? (100 * (value - low)) / span : 50}%`;
    const rows = cell.points.map(([name, value, said]) => [
      make("bdi", {}, name),
      make("span", { class: "sp-trace-track", style: `--at:${place(value)}` }),
      make("span", {}, said),
    ]);
    const style = result.zero ? `--zero:${place(0)}` : "";
    return [heading(result.pointsAre), make("div", { class: "sp-trace-points", style }, rows)];
  }

  function sourcesOf({ sources, moreSources }) {
    const lines = sources.map(([path, sha256, isPublic]) =>
      paragraph("sp-trace-source", path, !isPublic && " (private)", make("code", {}, `SHA-256 ${sha256}`)),
    );
    const more = moreSources > 0 && paragraph("sp-note", `and ${moreSources.toLocaleString("en")} more files`);
    return lines.length > 0 && [heading("Sources"), ...lines, more];
  }

  function queriedParts([name, about, value], data) {
    const table = data.tables[name];
    return [
      paragraph("sp-trace-title", about),
      paragraph("sp-trace-value", value),
      paragraph("", "It comes from this query, and has no interval or test of its own."),
      make("pre", { class: "sp-code" }, table.sql),
      pairs(table.facts),
      sourcesOf(table),
    ];
  }

  function cellParts(cell, result) {
    const versions = cell.versions.map(([version, href, said]) => [make("a", { href }, `From ${version}`), said]);
    return [
      paragraph("sp-trace-title", result.title),
      paragraph("sp-trace-at", cell.at),
      paragraph("sp-trace-value", cell.value, " ", label(cell.label)),
      paragraph("", cell.sentence),
      [...cell.caveats, ...result.notes].map((said) => paragraph("sp-trace-caveat", said)),
      pairs([...cell.facts, ...result.facts]),
      pointsOf(cell, result),
      versions.length > 0 && [heading("In each version"), pairs(versions)],
      sourcesOf(result),
      heading("Print it yourself"),
      make("pre", { class: "sp-code" }, cell.command),
    ];
  }

  function workedParts(worked, data) {
    const parts = worked.cells.map((id) => {
      const cell = data.cells[id];
      const link = make("a", { class: `sp-number sp-${cell.label}`, href: `#${id}` }, cell.value);
      return paragraph("", link, ` ${data.results[cell.result].title} (${cell.at})`);
    });
    return [
      paragraph("sp-trace-title", "Worked out from other numbers"),
      paragraph("sp-trace-value", worked.value),
      paragraph("", "Arithmetic on estimates: it has no interval or test of its own."),
      make("pre", { class: "sp-code" }, worked.formula),
      heading("From"),
      parts,
    ];
  }

  async function partsFor(id) {
    try {
      const data = await traces();
      const cell = data.cells[id];
      if (cell) return cellParts(cell, data.results[cell.result]);
      if (data.queried[id]) return queriedParts(data.queried[id], data);
      return data.worked[id] && workedParts(data.worked[id], data);
    } catch {
      return [paragraph("sp-trace-title", "This number's explanation could not be loaded. Check the connection.")];
    }
  }

  function place() {
    if (!dialog) return;
    const gap = 8;
    const beside = opener?.getBoundingClientRect() ?? new DOMRect(innerWidth / 2, innerHeight / 4, 0, 0);
    const [above, below] = [beside.top - 2 * gap, innerHeight - beside.bottom - 2 * gap];
    const within = (value, size, room) => `${Math.max(gap, Math.min(value, room - size - gap))}px`;
    if (!matchMedia("(max-width: 36em)").matches) dialog.style.maxHeight = `${Math.max(above, below, 240)}px`;
    const { offsetWidth: width, offsetHeight: height } = dialog;
    const top = below >= Math.min(height, above) ? beside.bottom + gap : beside.top - gap - height;
    dialog.style.inset = `${within(top, height, innerHeight)} auto auto`;
    dialog.style.left = within(beside.left + beside.width / 2 - width / 2, width, document.body.clientWidth);
  }

  function close(restoreFocus) {
    dialog?.remove();
    opener?.removeAttribute("aria-expanded");
    if (restoreFocus) opener?.focus({ preventScroll: true });
    dialog = opener = null;
  }

  async function open(id, from) {
    const parts = await partsFor(id);
    close(false);
    if (!parts) return;
    const closer = make("button", { type: "button", class: "sp-trace-close", "aria-label": "Close" }, "×");
    const address = Object.assign(new URL(location.href), { hash: id }).href;
    const link = paragraph("", make("a", { class: "sp-trace-link", href: address }, "Link to this number"));
    const attributes = { class: "sp-trace md-typeset", role: "dialog", "aria-label": "About this number", tabindex: "0" };
    dialog = make("div", attributes, closer, parts, link);
    closer.addEventListener("click", () => close(true));
    document.body.append(dialog);
    document.dispatchEvent(new Event("studypress:added"));
    opener = from;
    opener?.setAttribute("aria-expanded", "true");
    place();
    dialog.focus({ preventScroll: true });
  }

  const idOf = (link) => link.hash.slice(1);

  // In the capture phase, so that the theme's instant navigation never sees a number as a link.
  document.addEventListener(
    "click",
    (event) => {
      const link = event.target.closest?.("a.sp-number, a.sp-trace-link");
      const inside = dialog?.contains(event.target);
      if (!link || event.ctrlKey || event.metaKey) return inside || close(false);
      event.preventDefault();
      event.stopPropagation();
      if (link.matches(".sp-trace-link")) {
        history.replaceState(history.state, "", link.href);
        link.textContent = "The link is in the address bar";
      } else if (link === opener) close(true);
      else open(idOf(link), inside ? opener : link);
    },
    true,
  );

  document.addEventListener("keydown", (event) => {
    if (!dialog) return;
    const stops = [dialog, ...dialog.querySelectorAll("a, button")];
    const leaving = event.shiftKey ? stops.slice(0, 2) : stops.slice(-1);
    if (event.key === "Escape" || (event.key === "Tab" && leaving.includes(event.target))) {
      event.preventDefault();
      close(true);
    }
  });

  function openFromAddress() {
    close(false);
    const id = location.hash.slice(1);
    if (!id.startsWith("n-") || !document.querySelector(".sp-study")) return;
    const shown = [...document.querySelectorAll("a.sp-number")].find((link) => idOf(link) === id && link.offsetParent);
    shown?.scrollIntoView({ block: "center" });
    open(id, shown);
  }

  addEventListener("scroll", place, { passive: true });
  addEventListener("resize", place);
  addEventListener("hashchange", openFromAddress);
  if (window.document$) window.document$.subscribe(openFromAddress);
  else openFromAddress();
})();
