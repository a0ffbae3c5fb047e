// Copying, pasting and the keys of the queue.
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

const STRUCK = "s, strike, del, [style*=line-through]";
const SIGNATURE_OR_QUOTE = ".signature, .message-signature, [data-role=memberSignature], .bbcode_quote, .ipsQuote, .bbCodeBlock--quote";

// Returns a piece of copied text as it should be read: struck out, as an exact time, or nothing if it is not the author's own.
function asMeant(words, element) {
  if (element.closest(SIGNATURE_OR_QUOTE)) return "";
  const time = new Date(element.closest("time")?.dateTime);
  if (time.getTime()) return `${time.toISOString().slice(0, 16).replace("T", " ")} UTC`;
  return element.closest(STRUCK) ? words.replace(/.+/g, "[s]$&[/s]") : words;
}

// Adds to plain text what only the clipboard's HTML shows. Returns null if the two do not line up.
function withMarks(text, html) {
  const { body } = new DOMParser().parseFromString(html, "text/html");
  const nodes = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
  let marked = "";
  while (nodes.nextNode()) {
    const { data, parentElement } = nodes.currentNode;
    if (!data.trim() || parentElement.closest("script, style")) continue;
    const found = new RegExp(data.trim().replace(/[^\w\s]/g, "\\$&").replace(/\s+/g, "\\s+"), "i").exec(text);
    if (!found && parentElement.closest(STRUCK)) return null;
    if (!found) continue;
    const skipped = text.slice(0, found.index);
    const meant = asMeant(found[0], parentElement);
    // Words that were found only further on may be another place's, and must not be dropped there.
    marked += skipped + (!meant && /[a-z]{2}/i.test(skipped) ? found[0] : meant);
    text = text.slice(found.index + found[0].length);
  }
  return marked + text;
}

document.addEventListener("paste", (event) => {
  const { target, clipboardData } = event;
  if (!target.matches("textarea[name=post]")) return;
  const [text, html] = ["text/plain", "text/html"].map((type) => clipboardData.getData(type));
  const marked = html ? withMarks(text, html) : null;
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
  if (event.defaultPrevented) return;
  if (target.matches("[data-copy]")) copyText(target);
  if (target.matches("[data-copy-rich]")) copyRich(target);
  for (const menu of all(".menu[open]")) menu.open = menu.contains(target);
});

const queue = all(".queue > li");
const chosen = () => document.activeElement.closest(".queue > li");

function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return top < innerHeight && bottom > (document.querySelector(".said")?.getBoundingClientRect().bottom ?? 0);
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape") chosen()?.focus();
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || target.matches("input, textarea, select")) return;
  const step = { j: 1, k: -1 }[key];
  const shortcut = all("[data-key]", chosen() ?? document.head).find((each) => each.dataset.key === key);
  if (step && queue.length) queue[Math.max(0, queue.indexOf(chosen()) + step)]?.focus();
  // A key rules only on a card that the GM can see.
  else if (shortcut && !isInView(shortcut) && !isInView(chosen().firstElementChild)) chosen().scrollIntoView({ block: "center" });
  else (shortcut ?? all("[data-shortcut]").find((each) => each.dataset.shortcut === key))?.click();
});

document.addEventListener("submit", ({ target }) => {
  const files = target.elements.files?.files;
  if (files && target.elements.file_times) {
    target.elements.file_times.value = [...files].map((file) => Math.floor(file.lastModified / 1000));
  }
});
