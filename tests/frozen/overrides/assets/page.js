// What every page needs: copy buttons, and names for the parts of the theme that lack one.
(() => {
  function prepare() {
    document.querySelector(".md-search[role=dialog]")?.setAttribute("aria-label", "Search");
    document.querySelector(".md-progress")?.setAttribute("aria-label", "Loading");
    for (const frame of document.querySelectorAll(".md-typeset__scrollwrap, .md-typeset pre:not(.sp-code) > code")) {
      if (frame.scrollWidth > frame.clientWidth) frame.tabIndex = 0;
    }
    for (const block of document.querySelectorAll("pre.sp-code:not(:has(.sp-copy))")) {
      block.insertAdjacentHTML("beforeend", '<button type="button" class="sp-copy" aria-label="Copy"></button>');
    }
  }

  document.addEventListener("click", async ({ target }) => {
    if (!target.matches?.(".sp-copy")) return;
    const block = target.closest("pre");
    // There is no clipboard over plain HTTP, so the text is selected for the reader to copy.
    if (!navigator.clipboard) return getSelection().selectAllChildren(block);
    await navigator.clipboard.writeText(block.textContent.trim());
    target.dataset.done = "";
    setTimeout(() => delete target.dataset.done, 1500);
  });

  document.addEventListener("studypress:added", prepare);
  if (window.document$) window.document$.subscribe(prepare);
  else prepare();
})();
