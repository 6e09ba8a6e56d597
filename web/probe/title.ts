/** Resolves with the document's title once it differs from the known one. The browser has no event for that. */
export function retitled(known = ''): Promise<string> {
  return new Promise((resolve) => {
    const observer = new MutationObserver(check);
    function check(): void {
      const title = document.title.slice(0, 400).toWellFormed(); // half of a pair would not come back as it went
      if (title !== known) {
        observer.disconnect();
        removeEventListener('DOMContentLoaded', check);
        resolve(title);
      } else if (document.head) {
        observer.observe(document.head, { subtree: true, childList: true, characterData: true });
      }
    }
    addEventListener('DOMContentLoaded', check);
    check();
  });
}
