// Resolves with the document's title once it differs from the known one. The browser has no event for that.
// An empty title is left out of the call, as every empty value is.
(known = '') =>
  new Promise((resolve) => {
    const observer = new MutationObserver(check);
    function check() {
      if (document.title !== known) {
        observer.disconnect();
        removeEventListener('DOMContentLoaded', check);
        resolve(document.title);
      } else if (document.head) {
        observer.observe(document.head, { subtree: true, childList: true, characterData: true });
      }
    }
    addEventListener('DOMContentLoaded', check);
    check();
  });
