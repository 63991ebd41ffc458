/* The page's selector. The address is its only state, so reload, back and a shared link all work. */
(() => {
  const POOLED = "p";
  const ALL = "a";

  function current() {
    const bar = document.querySelector(".sp-selector");
    if (!bar) return null;
    const { column, levels, all } = JSON.parse(bar.dataset.selector);
    const select = bar.querySelector("select");
    // In the order of the options. Where nothing is pooled, the first already shows them all.
    const choices = [null, ...levels, all].slice(0, select.length);
    return { bar, select, column, choices, all };
  }

  function show(exhibit, choice, all, name) {
    const place = JSON.parse(exhibit.dataset.levels).indexOf(choice);
    const key = place >= 0 ? String(place) : choice === all ? ALL : POOLED;
    for (const part of exhibit.querySelectorAll("[data-views]")) {
      part.toggleAttribute("data-off", !part.dataset.views.split(" ").includes(key));
    }
    exhibit.querySelector(".sp-fallback")?.remove();
    if (choice !== null && key === POOLED) {
      const note = Object.assign(document.createElement("span"), { className: "sp-fallback" });
      note.textContent = `There is nothing here for “\u2068${name}\u2069”, so this shows what there is.`;
      exhibit.querySelector("figcaption").append(note);
    }
    exhibit.dispatchEvent(new CustomEvent("sp-view", { bubbles: true }));
  }

  function apply({ bar, select, column, choices, all }, announce) {
    const wanted = new URLSearchParams(location.search).get(column) || null;
    const index = Math.max(0, choices.indexOf(wanted));
    select.selectedIndex = index;
    const name = select.options[index].text;
    for (const exhibit of document.querySelectorAll(".sp-exhibit[data-levels]")) show(exhibit, choices[index], all, name);

    const showing = `Figures and tables show: ${name}.`;
    if (announce) bar.querySelector("[role=status]").textContent = showing;
    document.querySelector(".sp-unknown-level")?.remove();
    if (wanted !== all && !choices.includes(wanted)) {
      const notice = Object.assign(document.createElement("p"), { className: "sp-unknown-level", role: "alert" });
      notice.textContent = `This study has no ${column} “\u2068${wanted.slice(0, 60)}\u2069”. ${showing}`;
      bar.after(notice);
    }
    // Instant navigation makes links within the page absolute, and following one would then drop the choice.
    for (const link of document.querySelectorAll('a[href*="#"]:not([href^="#"])')) {
      if (link.origin === location.origin && link.pathname === location.pathname) link.search = location.search;
    }
  }

  /* Exhibits above change height, so this keeps what the reader is looking at where it is. */
  function inPlace(bar, change) {
    const below = bar.getBoundingClientRect().bottom;
    const parts = bar.closest("article")?.querySelectorAll(".sp-exhibit, h2, h3, p:not(.sp-exhibit p)") ?? [];
    const anchor = [...parts].find((part) => part.getBoundingClientRect().bottom > below + 40);
    const before = anchor?.getBoundingClientRect().top;
    change();
    if (!anchor || bar.getBoundingClientRect().top > parseFloat(getComputedStyle(bar).top) + 1) return;
    const { top, height } = anchor.getBoundingClientRect();
    scrollBy({ top: top - (before + height > below + 120 ? before : Math.max(before, below)), behavior: "instant" });
  }

  function choose(selector, index) {
    const address = new URL(location.href);
    const choice = selector.choices.at(index % selector.choices.length);
    if (choice === null) address.searchParams.delete(selector.column);
    else address.searchParams.set(selector.column, choice);
    // Instant navigation scrolls to the state's y when the reader goes back, or else to the top.
    history.replaceState({ x: scrollX, y: scrollY }, "");
    history.pushState(null, "", address);
    inPlace(selector.bar, () => apply(selector, true));
    history.replaceState({ x: scrollX, y: scrollY }, "");
  }

  document.addEventListener("change", ({ target }) => {
    if (target.matches(".sp-selector select")) choose(current(), target.selectedIndex);
  });
  document.addEventListener("click", ({ target }) => {
    if (!target.matches(".sp-selector button")) return;
    const selector = current();
    choose(selector, selector.select.selectedIndex + Number(target.value));
  });

  function start(announce) {
    const selector = current();
    if (selector) apply(selector, announce);
  }

  addEventListener("popstate", () => start(true));
  // On a slow connection the reader can choose before this script arrives.
  const early = current();
  if (early?.select.selectedIndex > 0) choose(early, early.select.selectedIndex);
  else start(false);
  window.document$?.subscribe(() => start(false));

  const header = document.querySelector(".md-header");
  const measure = () => document.documentElement.style.setProperty("--sp-header", `${header.offsetHeight}px`);
  if (header) new ResizeObserver(measure).observe(header);
})();
