// Saves the closer's boxes as they are typed, and keeps what is copied up to date with them.
{
  const form = document.querySelector("form.closer");
  const status = document.getElementById("saving");
  const boxes = all(".box", form);
  const wasOf = (box) => box.nextElementSibling;
  // A box in which another tab has written is held back until the GM presses Save.
  const held = new Set(boxes.filter((box) => box.value !== box.defaultValue));
  const unsaved = () => boxes.filter((box) => box.value !== box.defaultValue);
  const toSave = () => unsaved().filter((box) => !held.has(box));
  let underWay = new Map();
  let saving = Promise.resolve();
  let timer;
  let isSent = false;

  function say(text, failed = false) {
    status.textContent = text;
    status.classList.toggle("failed", failed);
  }

  function fieldsFor(changed) {
    const fields = new URLSearchParams({ token: form.elements.token.value, back: form.elements.back.value });
    for (const box of changed) {
      fields.append(box.name, box.value);
      fields.append(wasOf(box).name, wasOf(box).value);
      if (underWay.has(box)) fields.append(wasOf(box).name, underWay.get(box));
    }
    return fields;
  }

  // Takes over what the page says now that the texts under way have been sent.
  function takeOver(page) {
    const refusal = page.querySelector(".said.failed > div, main > [role=alert]");
    for (const [box, text] of page.querySelector("form.closer") ? underWay : []) {
      const stored = page.getElementsByName(wasOf(box).name)[0]?.value ?? (refusal ? "" : text.trim());
      if (!refusal || stored === text.trim()) {
        box.defaultValue = text;
      } else if (stored !== wasOf(box).value) {
        held.add(box);
        box.setAttribute("aria-invalid", "true");
      }
      wasOf(box).value = stored;
    }
    for (const part of all("[data-fresh]")) {
      const fresh = page.getElementById(part.id);
      if (fresh) part.replaceChildren(...fresh.childNodes);
    }
    if (refusal) say(`Not saved. ${refusal.textContent.trim().replace(/^!\s*/, "")}`, true);
    else if (unsaved().some((box) => held.has(box))) say("The marked text is not saved; press “Save your words” to use it.", true);
    else if (!unsaved().length) say("✓ Saved.");
  }

  async function send() {
    const changed = toSave();
    if (!unsaved().length) say("✓ Saved.");
    if (!changed.length) return;
    const body = fieldsFor(changed);
    underWay = new Map(changed.map((box) => [box, box.value]));
    try {
      const reply = await fetch(form.action, { method: "POST", body });
      takeOver(new DOMParser().parseFromString(await reply.text(), "text/html"));
    } catch {
      say("Not saved: the desk does not answer. Start Thread Reader again and reload this page; your words will still be here.", true);
    }
    underWay = new Map();
  }

  function save() {
    clearTimeout(timer);
    return (saving = saving.then(send));
  }

  form.addEventListener("input", ({ target }) => {
    if (!target.matches(".box") || held.has(target)) return;
    say("Saving…");
    clearTimeout(timer);
    timer = setTimeout(save, 800);
  });

  // Copying, finalizing and leaving wait for the last words to be saved.
  let isRepeat = false;
  addEventListener("click", async (event) => {
    const control = event.target.closest("button, a[href]");
    if (control?.matches("[data-next-gap]")) {
      document.getElementById("show-finished").checked = false;
      return form.querySelector(".due:placeholder-shown")?.focus();
    }
    if (!control || event.detail > 1 || isRepeat || event.ctrlKey || event.metaKey || !(unsaved().length || underWay.size)) return;
    event.preventDefault();
    event.stopPropagation();
    const part = control.closest("[data-fresh]");
    const place = part ? all("button, a[href]", part).indexOf(control) : 0;
    const again = () => (part ? all("button, a[href]", part)[place] : control);
    const heldBefore = held.size;
    await save();
    if (unsaved().length && control.closest("#copies, .tools, #finalize")) {
      const remedy = held.size
        ? "Press “Save your words” to use the marked text, or put the other tab's words in its box to keep those."
        : status.textContent;
      say(`Nothing was copied or finalized, as some of your words are not saved. ${remedy}`, true);
      return unsaved()[0].focus();
    }
    if (held.size > heldBefore) return unsaved()[0]?.focus();
    isRepeat = true;
    again()?.click();
    isRepeat = false;
  }, true);

  form.addEventListener("submit", () => (isSent = true));

  addEventListener("beforeunload", (event) => {
    const changed = unsaved();
    if (isSent || !changed.length) return;
    if (status.matches(".failed") || !navigator.sendBeacon(form.action, fieldsFor(changed))) return event.preventDefault();
    for (const box of changed) wasOf(box).value = box.defaultValue = box.value;
  });

  if (held.size) say("Some of your words are not saved yet; press “Save your words”.", true);
}
