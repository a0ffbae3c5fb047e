// Conveniences only: copying, keys, and keeping what was typed. Every ruling works without them.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function confirmCopy(button) {
  button.dataset.label ??= button.textContent;
  button.textContent = "✓ Copied";
  document.getElementById("announcer").textContent = "Copied";
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
}

async function copyText(button) {
  const source = button.nextElementSibling;
  try {
    await navigator.clipboard.writeText(source.value);
    confirmCopy(button);
  } catch {
    source.hidden = false;
    source.select();
  }
}

async function copyRich(button) {
  const parts = all(button.dataset.copyRich);
  const blob = (type, read) => new Blob([parts.map(read).join("\n")], { type });
  try {
    await navigator.clipboard.write([
      new ClipboardItem({
        "text/html": blob("text/html", (part) => part.innerHTML),
        "text/plain": blob("text/plain", (part) => part.innerText),
      }),
    ]);
    confirmCopy(button);
  } catch {
    getSelection().setBaseAndExtent(parts[0], 0, parts.at(-1), parts.at(-1).childNodes.length);
    if (document.execCommand("copy")) confirmCopy(button);
  }
}

const isDirty = (field) =>
  field.type === "checkbox" || field.type === "radio" ? field.checked !== field.defaultChecked
  : field.options ? field.selectedIndex !== Math.max(0, [...field.options].findIndex((option) => option.defaultSelected))
  : field.value !== field.defaultValue;
const fieldsOf = (form) => all("input[name]:not([type=hidden], [type=file]), textarea[name], select", form);

// Copying, finalizing or a verdict would go ahead without text that is typed beside it but not saved.
function hasUnsavedText(target) {
  const others = all("form", target.closest(".queue > li, [data-one-form]") ?? document.head).filter((form) => !form.contains(target));
  const field = others.flatMap(fieldsOf).find((each) => each.name !== "reason" && each.type !== "select-one" && isDirty(each));
  field?.setCustomValidity("Save this first, or take it out.");
  field?.closest("details")?.setAttribute("open", "");
  field?.reportValidity();
  if (field) setTimeout(() => field.setCustomValidity(""), 2500);
  return Boolean(field);
}

// Plain text does not show strike-through, but the clipboard's HTML does. Returns null if the two do not line up.
function withStrikesMarked(text, html) {
  const { body } = new DOMParser().parseFromString(html, "text/html");
  const nodes = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
  let marked = "";
  while (nodes.nextNode()) {
    const { data, parentElement } = nodes.currentNode;
    if (!data.trim() || parentElement.closest("script, style")) continue;
    const isStruck = parentElement.closest("s, strike, del, [style*=line-through]");
    const found = new RegExp(data.trim().replace(/[^\w\s]/g, "\\$&").replace(/\s+/g, "\\s+"), "i").exec(text);
    if (!found && isStruck) return null;
    if (!found) continue;
    marked += text.slice(0, found.index) + (isStruck ? found[0].replace(/.+/g, "[s]$&[/s]") : found[0]);
    text = text.slice(found.index + found[0].length);
  }
  return marked + text;
}

document.addEventListener("paste", (event) => {
  const { target, clipboardData } = event;
  if (!target.matches("textarea[name=post]")) return;
  const [text, html] = ["text/plain", "text/html"].map((type) => clipboardData.getData(type));
  const marked = html ? withStrikesMarked(text, html) : null;
  target.form.elements.strikes_marked.value = marked === null ? "" : "yes";
  if (marked === null || marked === text) return;
  event.preventDefault();
  target.setRangeText(marked, target.selectionStart, target.selectionEnd, "end");
});

document.addEventListener("input", ({ target }) => {
  if (target.name === "seen_at") target.form.elements.seen.value = "at";
});

document.addEventListener("click", (event) => {
  const { target } = event;
  const button = target.closest("button");
  if (button?.form) fieldsOf(button.form).forEach((field) => field.setCustomValidity(""));
  if (button && hasUnsavedText(button)) return event.preventDefault();
  if (target.matches("[data-copy]")) copyText(target);
  if (target.matches("[data-copy-rich]")) copyRich(target);
  const gap = target.matches(".draft mark") && /\((\w+)\)»$/.exec(target.textContent);
  if (gap) document.getElementsByName(`text:${gap[1]}`)[0]?.focus();
  for (const menu of all(".menu[open]")) menu.open = menu.contains(target);
});

const queue = all(".queue > li");
const chosen = () => document.activeElement.closest(".queue > li");

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape") chosen()?.focus();
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || target.matches("input, textarea, select")) return;
  const step = { j: 1, k: -1 }[key];
  const shortcut = all("[data-key]", chosen() ?? document.head).find((each) => each.dataset.key === key);
  if (step && queue.length) queue[Math.max(0, queue.indexOf(chosen()) + step)]?.focus();
  else (shortcut ?? all("[data-shortcut]").find((each) => each.dataset.shortcut === key))?.click();
});

// What was typed comes back after a refusal, and in every form but the one that was sent.
const nameOf = (form) =>
  (form.enctype === "multipart/form-data" && form.elements.post ? "bring-in" : form.getAttribute("action")) +
  all("input[type=hidden]", form).filter(({ name }) => /^(key|player|code|row|column|line|how)$/.test(name)).map(({ value }) => value);
let sent;

document.addEventListener("submit", ({ target }) => {
  sent = target;
  const files = target.elements.files?.files;
  if (files && target.elements.file_times) {
    target.elements.file_times.value = [...files].map((file) => Math.floor(file.lastModified / 1000));
  }
});

addEventListener("pagehide", () => {
  const drafts = all("form").flatMap((form) =>
    fieldsOf(form).flatMap((field, nth) => (isDirty(field) ? [{ form: nameOf(form), name: field.name, nth, value: field.value, checked: field.checked, sent: form === sent }] : [])),
  );
  const open = all("details.card[open] > summary").map((summary) => summary.firstChild.textContent);
  const place = queue.indexOf(sent?.closest(".queue > li"));
  sessionStorage.left = JSON.stringify({ path: location.pathname, drafts, open, place, scrolled: scrollY });
});

const said = document.querySelector(".said");
const left = JSON.parse(sessionStorage.left ?? '{"drafts": []}');
const isBack = said && left.path === location.pathname;
for (const draft of left.drafts.filter((each) => !each.sent || said?.matches(".failed"))) {
  const form = all("form").find((each) => nameOf(each) === draft.form);
  const named = form ? fieldsOf(form).filter((field) => field.name === draft.name) : [];
  const field = named.length > 1 ? named.find((each) => each.value === draft.value) ?? fieldsOf(form)[draft.nth] : named[0];
  if (field) Object.assign(field, { value: draft.value, checked: draft.checked }).closest("details")?.setAttribute("open", "");
}
if (isBack) {
  for (const summary of all("details.card > summary")) summary.parentElement.open ||= left.open.includes(summary.firstChild.textContent);
  scrollTo(0, left.scrolled);
}
// After a ruling, the item that has moved up into the same place is the next to settle.
queue[Math.min(isBack ? Math.max(0, left.place) : 0, queue.length - 1)]?.focus({ preventScroll: !isBack || left.place < 0 });
