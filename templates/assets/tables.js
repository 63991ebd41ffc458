/* Has sorting.js take a page's tables. Apart from it, so that a site's own tables.js leaves it those that arrive later. */
(() => {
  const start = () => document.dispatchEvent(new Event("studypress:tables"));
  start();
  window.document$?.subscribe(start);
})();
