// What a tab does in the browser: it keeps the private key, the analysis in every link, and text that is being typed.
// Streamlit drops a script that holds anything like a tag, so comparisons here point one way only.
(() => {
  const { cookie, key } = document.querySelector(".formline-tab").dataset;
  if (key) document.cookie = `${cookie}=${key}; max-age=34560000; path=/; samesite=strict`;
  if (window.formlineTab) return;
  window.formlineTab = true;

  const app = () => document.querySelector("[data-testid=stApp]").dataset;
  const connected = () => app().testConnectionState === "CONNECTED";
  const idle = () => app().testScriptState === "notRunning";
  const analysis = () => document.querySelector(".formline-tab")?.dataset.analysis ?? "";
  const addressed = () => new URLSearchParams(location.search).get("analysis") ?? analysis();

  // Links. Streamlit leaves the query out of them, and follows even a Ctrl-click in the same tab.
  const LINKS = "a[data-testid=stSidebarNavLink], a[data-testid=stPageLink-NavLink]";
  function addressLinks() {
    const id = addressed();
    for (const link of document.querySelectorAll(LINKS)) {
      const address = new URL(link.href || location.href);
      if (address.origin !== location.origin) continue;
      if (id) address.searchParams.set("analysis", id);
      else address.searchParams.delete("analysis");
      if (link.href !== address.href) link.href = address.href;
    }
  }
  addEventListener("click", (event) => {
    if (event.target.closest?.(LINKS) && (event.ctrlKey || event.metaKey || event.shiftKey)) event.stopPropagation();
  }, true);

  // Typed text is copied to the browser's storage at each keystroke, and stays there until the server has it.
  // A field with a receipt is sent after a pause. Any other is put back after a refresh, for the user to send.
  const FIELDS = "[data-testid=stTextArea] textarea, [data-testid=stTextInput] input";
  const PAUSE = 400, RETRY = 1500, LONGEST_WAIT = 5000;
  const typed = new Map(); // by the field's key
  const recalled = new Set();
  let filling = false;

  const keyOf = (field) =>
    field.matches?.(FIELDS) && /st-key-(\S+)/.exec(field.closest(".stElementContainer").className)?.[1];
  const fieldOf = (name) => document.querySelector(`.st-key-${CSS.escape(name)}`)?.querySelector(FIELDS);
  const prefix = () => `formline typed ${addressed()} `;
  const receipts = () =>
    Object.assign({}, ...[...document.querySelectorAll("[data-received]")].map((it) => JSON.parse(it.dataset.received)));

  function forget(name) {
    if (typed.has(name)) localStorage.removeItem(typed.get(name).place);
    typed.delete(name);
  }

  function recall() {
    if (recalled.has(prefix())) return;
    recalled.add(prefix());
    for (const [place, text] of Object.entries(localStorage)) {
      if (place.startsWith(prefix())) typed.set(place.slice(prefix().length), { place, text, due: 0, lost: true });
    }
  }

  function fill(field, text) {
    const { set } = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), "value");
    filling = true;
    for (const value of [`${text} `, text]) { // React takes notice only of a value that differs
      set.call(field, value);
      field.dispatchEvent(new Event("input", { bubbles: true }));
    }
    filling = false;
  }

  function deliver() {
    recall();
    if (!typed.size) return;
    if (!connected()) return typed.forEach((entry) => (entry.lost = true));
    const received = receipts();
    for (const [name, entry] of typed) {
      const field = fieldOf(name);
      if (!field || field.disabled || !idle()) continue;
      if (received[name] === entry.text) {
        forget(name);
      } else if (entry.lost) {
        fill(field, entry.text);
        entry.lost = false;
        if (!(name in received)) field.focus();
      } else if (name in received && Date.now() >= entry.due) {
        if (entry.sent) fill(field, entry.text);
        Object.assign(entry, { sent: true, due: Date.now() + RETRY });
        const enter = new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true, cancelable: true });
        setTimeout(() => field.dispatchEvent(enter));
      }
    }
  }

  for (const kind of ["input", "compositionend"]) {
    addEventListener(kind, ({ target, isComposing }) => {
      const name = !filling && keyOf(target);
      if (!name) return;
      forget(name);
      const entry = { place: prefix() + name, text: target.value, due: isComposing ? Infinity : Date.now() + PAUSE };
      typed.set(name, entry);
      localStorage.setItem(entry.place, entry.text);
    }, true);
  }
  for (const kind of ["focusout", "keydown"]) {
    addEventListener(kind, ({ target, key, ctrlKey, metaKey }) => {
      const sends = kind === "focusout" || (key === "Enter" && (ctrlKey || metaKey || target.matches("input")));
      const name = sends && keyOf(target);
      if (name && connected() && !(name in receipts())) forget(name);
    }, true);
  }

  // A download or a change of page waits for text that is still on its way, and so never misses the last words.
  const onItsWay = () => Object.entries(receipts()).some(([name, text]) => typed.has(name) && typed.get(name).text !== text);
  addEventListener("click", async (event) => {
    const pressed = event.target.closest?.(`[data-testid=stDownloadButton] button, ${LINKS}`);
    if (!pressed || !event.isTrusted || event.ctrlKey || event.metaKey || event.shiftKey || !onItsWay()) return;
    event.preventDefault();
    event.stopPropagation();
    const latest = Date.now() + LONGEST_WAIT;
    while (onItsWay() && latest > Date.now()) await new Promise((wake) => setTimeout(wake, 20));
    pressed.click();
  }, true);

  new MutationObserver(addressLinks).observe(document.body, { childList: true, subtree: true });
  for (const kind of ["pointerdown", "focusin"]) addEventListener(kind, addressLinks, true);
  addressLinks();
  setInterval(deliver, 100);
})();
