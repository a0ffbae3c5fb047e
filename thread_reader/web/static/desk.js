// Conveniences only: copying, keys, and refilling a refused form. Every ruling works without them.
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

document.addEventListener("click", ({ target }) => {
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

// After a ruling, the item that has moved up into the same place is the next to settle.
document.addEventListener("submit", ({ target }) => {
  sessionStorage.place = JSON.stringify([location.pathname, queue.indexOf(target.closest(".queue > li")), scrollY]);
  const files = target.elements.files?.files;
  if (files && target.elements.file_times) {
    target.elements.file_times.value = [...files].map((file) => Math.floor(file.lastModified / 1000));
  }
});

const said = document.querySelector(".said");
const [path, index, scrolled] = JSON.parse((said && sessionStorage.place) || "[]");
if (path === location.pathname) scrollTo(0, scrolled);
queue[Math.min(path === location.pathname ? Math.max(0, index) : 0, queue.length - 1)]?.focus({ preventScroll: !said });

const typed = JSON.parse(said?.dataset.typed ?? "{}");
const identifying = (form) => all("input[type=hidden]", form).filter(({ name }) => /^(key|player|code|row|line)$/.test(name));
const refused = all("form").find(
  (form) => form.getAttribute("action") === typed["@"] && identifying(form).every(({ name, value }) => typed[name] === value)
    && Object.keys(typed).some((name) => form.elements[name] && form.elements[name].type !== "hidden"),
);
for (const field of refused ? all("input:not([type=hidden], [type=file]), textarea[name], select", refused) : []) {
  if (field.type === "checkbox" || field.type === "radio") field.checked = typed[field.name] === field.value;
  // A box of the closer that was not changed keeps what another tab has put there.
  else if (!field.name.startsWith("text:") || typed[field.name] !== typed[field.name.replace("text:", "was:")]) {
    field.value = typed[field.name] ?? field.value;
    if (field.value) field.closest("details")?.setAttribute("open", "");
  }
}
