// Where Streamlit's own order of focus would strand someone who has only a keyboard.
(() => {
  if (window.formlineKeyboard) return;
  window.formlineKeyboard = true;

  const STOPS = "input, textarea, button, a[href]";

  addEventListener("keydown", (event) => {
    if (event.key !== "Tab") return;
    // A table would take Tab through each of its cells. The arrow keys do that, and Tab leaves.
    if (event.target.closest?.("[data-testid=data-grid-canvas]")) return event.stopPropagation();
    // A pop-up is drawn at the end of the page, so Tab from its button would pass it by.
    if (event.shiftKey || !event.target.matches?.("[data-testid=stPopoverButton][aria-expanded=true]")) return;
    const first = document.querySelector("[data-testid=stPopoverBody]")?.querySelector(STOPS);
    if (!first) return;
    event.preventDefault();
    first.focus();
  }, true);
})();
