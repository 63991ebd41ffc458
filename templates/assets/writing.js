/* A citation previews its reference, and a formula that is too wide can be scrolled from the keyboard. */
(() => {
  const MARGIN = 12;
  let preview, cited, leaving, wasShownBeforeTouch;

  function hide() {
    clearTimeout(leaving);
    cited?.removeAttribute("aria-describedby");
    preview?.remove();
    preview = cited = undefined;
  }

  function show(link) {
    clearTimeout(leaving);
    const work = link !== cited && document.getElementById(decodeURIComponent(link.hash.slice(1)));
    if (!work) return;
    hide();
    preview = Object.assign(document.createElement("span"), { id: "sp-work-preview", className: "sp-work-preview", role: "note" });
    preview.append(...work.cloneNode(true).childNodes);
    (cited = link).after(preview);
    link.setAttribute("aria-describedby", preview.id);
    Object.assign(preview.style, { left: 0, top: 0 });
    const [line, box] = [[...link.getClientRects()].at(-1), preview.getBoundingClientRect()];
    const left = Math.max(MARGIN, Math.min(line.left, document.documentElement.clientWidth - box.width - MARGIN));
    const top = line.bottom + box.height + MARGIN > innerHeight ? link.getBoundingClientRect().top - box.height - 4 : line.bottom + 4;
    Object.assign(preview.style, { left: `${left - box.left}px`, top: `${top - box.top}px` });
  }

  function follow({ target, pointerType }) {
    const link = target.closest?.(".sp-work-link");
    if (pointerType === "touch") wasShownBeforeTouch = link === cited;
    if (link) return pointerType === "touch" || show(link);
    clearTimeout(leaving);
    if (preview && !preview.contains(target)) leaving = setTimeout(hide, 200);
  }

  document.addEventListener("pointerover", follow);
  document.addEventListener("focusin", follow);
  document.addEventListener("keydown", ({ key }) => key === "Escape" && hide());
  // A finger cannot hover, so its first tap previews and its second follows the link.
  document.addEventListener("click", (event) => {
    const [link, isFirstTap] = [event.target.closest?.(".sp-work-link"), wasShownBeforeTouch === false];
    wasShownBeforeTouch = undefined;
    if (!link) return;
    if (!isFirstTap) return hide();
    event.preventDefault();
    event.stopPropagation();
    show(link);
  }, true);

  function fit() {
    for (const formula of document.querySelectorAll(".sp-maths")) {
      formula.classList.toggle("sp-too-wide", formula.firstChild.scrollWidth > (formula.closest("p, li, dd")?.clientWidth || Infinity));
    }
    for (const formula of document.querySelectorAll(".sp-equation, .sp-too-wide")) {
      if (formula.scrollWidth > formula.clientWidth) formula.tabIndex = 0;
    }
  }

  addEventListener("resize", fit);
  if (window.document$) window.document$.subscribe(fit);
  else fit();
})();
