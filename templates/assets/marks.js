/* A tooltip for the mark under the pointer, and its number's explanation on a click. */
(() => {
  const GAP = 8;
  const tip = Object.assign(document.createElement("div"), { className: "sp-tip", role: "tooltip" });
  const markAt = ({ target }) => target.closest?.(".sp-marks :is(circle, rect)");

  document.addEventListener("pointerover", (event) => {
    const mark = markAt(event);
    if (!mark) return tip.remove();
    // The browser would show a <title> as well.
    const description = document.createElementNS(mark.namespaceURI, "desc");
    description.textContent = tip.textContent = mark.textContent;
    mark.replaceChildren(description);
    document.body.append(tip);
    const box = mark.getBoundingClientRect();
    const left = Math.min(event.clientX - tip.offsetWidth / 2, document.body.clientWidth - tip.offsetWidth - GAP);
    const above = box.top - tip.offsetHeight - GAP;
    tip.style.translate = `${Math.max(GAP, left)}px ${above > GAP ? above : box.bottom + GAP}px`;
  });
  addEventListener("scroll", () => tip.remove(), { passive: true });
  addEventListener("keydown", ({ key }) => key === "Escape" && tip.remove());

  function explain({ target }, cell) {
    if (!cell) return;
    tip.remove();
    const links = [...target.closest(".sp-exhibit").querySelectorAll(`a.sp-number[href$="#${cell}"]:not([data-part])`)];
    // After the click that chose the mark has finished, or that click would close the explanation again.
    setTimeout(() => (links.find((link) => link.offsetParent) ?? links[0])?.click());
  }
  document.addEventListener("click", (event) => explain(event, markAt(event)?.dataset.cell));
  document.addEventListener("sp-explain", (event) => explain(event, event.detail));
})();
