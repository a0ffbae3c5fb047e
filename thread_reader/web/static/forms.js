// How every form is sent, and how a page comes back as it was left. web/forms.py describes the whole.
{
  const said = document.querySelector(".said");
  const fieldsOf = (form) => all("input[name]:not([type=hidden], [type=file]), textarea[name], select[name]", form);
  const isTicked = (field) => field.type === "checkbox" || field.type === "radio";
  const isDirty = (field) =>
    isTicked(field) ? field.checked !== field.defaultChecked
    : field.options ? field.selectedIndex !== Math.max(0, [...field.options].findIndex((option) => option.defaultSelected))
    : field.value !== field.defaultValue;

  // Gives each element a name that it will have on the page's next showing too. Equal names are numbered.
  function byName(elements, nameOf) {
    const counts = new Map();
    return new Map(elements.map((each) => {
      const name = nameOf(each);
      counts.set(name, (counts.get(name) ?? 0) + 1);
      return [`${name} ${counts.get(name)}`, each];
    }));
  }
  const forms = byName(all("form"), (form) => form.dataset.form ?? form.getAttribute("action"));
  const namedFields = (form) => byName(fieldsOf(form), (field) => field.name + (isTicked(field) ? `=${field.value}` : ""));
  const cards = byName(queue, (card) => card.querySelector("form")?.dataset.form);
  const folds = byName(all("details.card, details.exception"), (fold) => fold.firstElementChild.firstChild?.textContent);
  const nameIn = (named, element) => [...named].find(([, each]) => each === element)?.[0];

  function reveal(element) {
    for (let fold = element.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  }

  // A verdict would go ahead without text that is typed on its card but not saved. What was refused holds nothing up.
  function hasUnsavedText(button) {
    const others = all("form", button.closest(".queue > li, [data-one-form]") ?? document.head).filter((form) => !form.contains(button));
    const typed = others.flatMap(fieldsOf).filter((each) => each.name !== "reason" && !each.options && isDirty(each));
    const field = typed.find((each) => !each.hasAttribute("aria-invalid"));
    if (!field) return false;
    reveal(field);
    field.setCustomValidity("This has not been sent. Press its own button first, or empty the box.");
    field.reportValidity();
    setTimeout(() => field.setCustomValidity(""), 2500);
    return true;
  }

  document.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (!button) return;
    if (button.matches(".said .close")) return said.remove();
    if (button.form) fieldsOf(button.form).forEach((field) => field.setCustomValidity(""));
    // The second half of a double click may land on the next page, where another item has moved under the pointer.
    if ((button.form && button.type === "submit" && event.detail > 1) || hasUnsavedText(button)) event.preventDefault();
  }, true);

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (key === "Escape" && !target.matches("input, textarea, select")) said?.remove();
    const isLine = target.matches("input:not([type=file])") || (target.matches("[data-enter-sends]") && !event.shiftKey);
    if (key !== "Enter" || event.isComposing || !target.form || !isLine) return;
    const buttons = all("button:not([type=button])", target.form);
    if (buttons.length < 2 && target.matches("input")) return;
    event.preventDefault();
    const meant = buttons.find((button) => buttons.length < 2 || button.matches(".primary"));
    if (meant) return meant.click();
    target.setCustomValidity("Now press one of the buttons.");
    target.reportValidity();
    setTimeout(() => target.setCustomValidity(""), 2500);
  });

  document.addEventListener("input", ({ target }) => target.removeAttribute("aria-invalid"));

  const address = new URL(location);
  address.searchParams.delete("said");
  const page = `left ${address.pathname}${address.search}`;
  let sent;
  let lastCard;
  document.addEventListener("submit", (event) => (sent = event.defaultPrevented ? sent : event.target));
  document.addEventListener("focusin", () => (lastCard = chosen() ?? lastCard));

  addEventListener("beforeunload", (event) => {
    if (!sent && all("form textarea[name]:not(.box)").some((box) => box.value.trim() && isDirty(box))) event.preventDefault();
  });

  addEventListener("pagehide", () => {
    const drafts = [...forms].flatMap(([form, element]) =>
      [...namedFields(element)].filter(([, field]) => isDirty(field)).map(([name, field]) => (
        { form, name, value: field.value, checked: field.checked, isText: !isTicked(field) && !field.options, sent: element === sent }
      )),
    );
    const card = sent ? sent.closest(".queue > li") : lastCard;
    const open = [...folds].filter(([, fold]) => fold.open).map(([name]) => name);
    sessionStorage.sentFrom = sent ? page : "";
    sessionStorage[page] = JSON.stringify({ drafts, open, card: nameIn(cards, card), place: queue.indexOf(card), scrolled: scrollY, sent: nameIn(forms, sent) });
  });

  // A page that the browser kept would show items as they no longer are.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

  function restore(draft) {
    const field = forms.has(draft.form) && namedFields(forms.get(draft.form)).get(draft.name);
    if (field) reveal(Object.assign(field, { value: draft.value, checked: draft.checked }));
    return Boolean(field);
  }

  // Shows text whose form has gone, so that it can still be copied.
  function showHomeless(drafts) {
    const value = drafts.filter((draft) => draft.isText && draft.value.trim()).map((draft) => draft.value).join("\n");
    if (!value) return;
    const label = Object.assign(document.createElement("label"), { textContent: "You had typed:" });
    label.append(Object.assign(document.createElement("textarea"), { value, readOnly: true }));
    document.getElementById("said").append(label);
  }

  function markFault(form) {
    const changed = fieldsOf(form).filter((field) => field.name !== "reason" && !isTicked(field) && isDirty(field));
    const field =
      fieldsOf(form).find(({ name }) => name === said.dataset.field) ??
      changed.find(({ value }) => said.textContent.includes(`“${value.trim()}”`)) ??
      (changed.length === 1 ? changed[0] : null);
    if (!field) return;
    reveal(field);
    field.setAttribute("aria-invalid", "true");
    field.setAttribute("aria-describedby", "said");
    field.focus();
  }

  if (said) {
    const covered = () => (said.matches(".passed") ? 0 : said.offsetHeight);
    const makeRoom = () => document.documentElement.style.setProperty("--said", `${covered()}px`);
    // Once the GM scrolls on, a success stays at the top of the page, where it covers nothing.
    for (const type of said.matches(".failed") ? [] : ["wheel", "touchmove"]) {
      addEventListener(type, ({ target }) => {
        if (said.contains(target)) return;
        said.classList.add("passed");
        makeRoom();
      });
    }
    makeRoom();
    new ResizeObserver(makeRoom).observe(said);
  }

  const stored = (key) => JSON.parse(sessionStorage.getItem(key) ?? '{"drafts": [], "open": []}');
  const { sentFrom } = sessionStorage;
  const isRefused = Boolean(sentFrom && document.querySelector(".said.failed, main > [role=alert]"));
  sessionStorage.sentFrom = "";
  // What is still to be confirmed is not stored yet, so Back must find it in its box.
  if (sentFrom && !isRefused && !document.querySelector("[data-to-confirm]")) {
    const left = stored(sentFrom);
    sessionStorage[sentFrom] = JSON.stringify({ ...left, drafts: left.drafts.filter((draft) => !draft.sent) });
  }
  const isBack = sentFrom === page || performance.getEntriesByType("navigation")[0].type !== "navigate";
  const left = stored(isBack ? page : "");
  const homeless = left.drafts.filter((draft) => !restore(draft));
  if (said && sentFrom) showHomeless(sentFrom === page ? homeless : stored(sentFrom).drafts.filter((draft) => draft.sent));
  for (const name of left.open) if (folds.has(name)) folds.get(name).open = true;
  if (left.scrolled) scrollTo(0, left.scrolled);
  // After a ruling, the item that has moved up into the same place is the next to settle.
  const card = cards.get(left.card) ?? queue[Math.min(Math.max(0, left.place ?? 0), queue.length - 1)];
  card?.focus({ preventScroll: !(left.place >= 0) });
  if (said && isRefused && sentFrom === page && forms.has(left.sent)) {
    reveal(forms.get(left.sent));
    markFault(forms.get(left.sent));
  }
}
