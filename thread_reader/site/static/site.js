// Sorts the tables, copies their BBCode, and adds the reader's own time to each deadline. The site reads without it.
"use strict";

const order = new Intl.Collator(undefined, { numeric: true });

function compare(one, other) {
  const difference = Number(one) - Number(other);
  return Number.isNaN(difference) ? order.compare(one, other) : difference;
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const text = (row) => row.cells[heading.cellIndex].textContent;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  // What is not known comes last, either way.
  body.append(...[...body.rows].sort((a, b) => !text(a) - !text(b) || sign * compare(text(a), text(b))));
}

for (const heading of document.querySelectorAll(".grid thead th")) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: heading.textContent });
  button.addEventListener("click", () => sortBy(heading));
  heading.replaceChildren(button);
}

for (const button of document.querySelectorAll(".copy button")) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const box = button.closest(".copy").querySelector("textarea");
    box.select();
    try {
      await navigator.clipboard.writeText(box.value);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Now copy the marked text";
    }
  });
}

for (const time of document.querySelectorAll("time")) {
  const local = new Date(time.dateTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  time.after(Object.assign(document.createElement("small"), { textContent: `${local} your time` }));
}
