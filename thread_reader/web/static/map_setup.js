// The picture on which the GM marks regions and checks borders. All that it does can also be typed into the forms.
const board = document.querySelector(".board");
const sheet = board?.querySelector(".board-sheet");
const pins = board?.querySelector(".pins");
const [width, height] = JSON.parse(board?.dataset.size ?? "[]");
const fitting = () => Math.min((board.offsetWidth - 4) / width, (board.offsetHeight - 4) / height);
let scale;

// Shows the picture at a scale, with one of its points in the middle.
function view(wanted, [x, y]) {
  scale = Math.max(fitting(), Math.min(wanted, 6));
  Object.assign(sheet.style, { width: `${width * scale}px`, height: `${height * scale}px` });
  board.scrollTo(x * scale - board.clientWidth / 2, y * scale - board.clientHeight / 2);
}

// Lets the picture be zoomed and dragged, and calls `clicked` with the point of a click that is on no pin.
function start(clicked) {
  const middle = () => [(board.scrollLeft + board.clientWidth / 2) / scale, (board.scrollTop + board.clientHeight / 2) / scale];
  const key = `map setup ${width} ${height}`;
  view(...JSON.parse(sessionStorage[key] ?? "[0, [0, 0]]"));
  addEventListener("pagehide", () => (sessionStorage[key] = JSON.stringify([scale, middle()])));
  for (const button of all("[data-zoom]")) button.addEventListener("click", () => view(scale * button.dataset.zoom, middle()));

  let dragged = 0;
  sheet.addEventListener("pointerdown", () => (dragged = 0));
  sheet.addEventListener("pointermove", ({ buttons, pointerType, movementX, movementY }) => {
    if (buttons !== 1 || pointerType !== "mouse") return;
    dragged += Math.hypot(movementX, movementY);
    if (dragged > 6) board.scrollBy(-movementX, -movementY);
  });
  sheet.addEventListener("click", (event) => (dragged > 6 || event.detail > 1) && event.stopPropagation(), true);
  sheet.addEventListener("click", ({ target, clientX, clientY }) => {
    const { left, top } = sheet.getBoundingClientRect();
    const within = (at, most) => Math.max(0, Math.min(Math.floor(at / scale), most - 1));
    if (!target.matches(".pin")) clicked([within(clientX - left, width), within(clientY - top, height)]);
  });
}

const moveTo = (pin, [x, y]) => Object.assign(pin.style, { left: `${(100 * x) / width}%`, top: `${(100 * y) / height}%` });

function addPin(kind, text, point, onclick) {
  const pin = Object.assign(document.createElement("span"), { className: `pin ${kind}`, textContent: text, onclick });
  moveTo(pin, point);
  return pins.appendChild(pin);
}

// The list of points is the one record of the marks, and is stored after every change.
function mark(list) {
  const [next, kept] = ["next-region", "kept"].map((id) => document.getElementById(id));
  const lines = () => list.value.split("\n").filter((line) => line.trim());
  const marks = () => lines().flatMap((line, index) => {
    const found = /^"?(.+?)"?\s*[,;\t]\s*(\d+)\s*[,;\t]\s*(\d+)\s*$/.exec(line);
    return found ? [{ index, region: found[1].replaceAll('""', '"'), point: [found[2], found[3]] }] : [];
  });
  function following(region) {
    const taken = new Set(marks().map((each) => each.region));
    if (!/\d/.test(region)) return "";
    do region = region.replace(/(\d+)\D*$/, (_, number) => Number(number) + 1);
    while (taken.has(region));
    return region;
  }
  function draw() {
    pins.replaceChildren();
    for (const each of marks()) addPin("region", each.region, each.point, () => remove(each));
    const count = new Set(marks().map((each) => each.region)).size;
    kept.textContent = count ? `${count} ${count > 1 ? "regions are" : "region is"} marked. You can leave and come back.` : "";
  }
  let saving = Promise.resolve();
  function change(changed) {
    const points = (list.value = changed.join("\n") + "\n");
    const { token, draft } = list.form.elements;
    const body = new URLSearchParams({ token: token.value, draft: draft.value, how: "keep", points });
    draw();
    saving = saving.then(async () => {
      const reply = await fetch(list.form.action, { method: "POST", body, redirect: "manual" }).catch(() => null);
      if (reply?.status === 204) list.defaultValue = points;
      else kept.textContent = "The points could not be saved. Copy the list of points, and reload the page.";
    });
  }
  function remove({ index, region }) {
    change(lines().toSpliced(index, 1));
    next.value = region;
  }

  start((point) => {
    const region = next.value.trim();
    if (!region) return next.focus();
    change([...lines(), [/[,;"]/.test(region) ? `"${region.replaceAll('"', '""')}"` : region, ...point].join(",")]);
    next.value = following(region);
  });
  document.getElementById("take-back").addEventListener("click", () => marks().length && remove(marks().at(-1)));
  list.addEventListener("change", () => change(lines()));
  next.addEventListener("keydown", (event) => event.key === "Enter" && (event.preventDefault(), event.stopPropagation()));
  next.value = following(marks().at(-1)?.region ?? "0");
  draw();
}

function review(marks, borders, unmarked) {
  const [border, point] = [".border-form", ".point-form"].map((form) => document.querySelector(form));
  const points = new Map(marks.toReversed());
  const lines = board.querySelector("svg");
  const regionPins = marks.map(([region, at]) => addPin("region", region, at, () => pick(region)));
  const between = (regions) => borders.find((each) => regions.every((region) => each.regions.includes(region)));

  function choose(regions) {
    const { one, other, kind } = border.elements;
    const found = regions.length > 1 ? between(regions) : undefined;
    [one.value, other.value = ""] = regions;
    kind.value = found && found.kind !== "no border" ? found.kind : "plain";
    for (const each of all(".chosen", board)) each.classList.remove("chosen");
    for (const each of [...regionPins.filter((pin) => regions.includes(pin.textContent)), ...(found?.parts ?? [])]) each.classList.add("chosen");
  }
  function edit(regions) {
    choose(regions);
    border.scrollIntoView({ block: "nearest" });
  }
  for (const at of unmarked) addPin("unmarked", "+", at);
  const place = addPin("place", "", [0, 0]);
  place.hidden = true;
  function pick(region) {
    const { one, other } = border.elements;
    if (!place.hidden) point.elements.region.value = region;
    else edit(one.value && one.value !== region && !other.value ? [one.value, region] : [region]);
  }

  for (const each of borders) {
    const [from, to] = each.regions.map((region) => points.get(region));
    const isAbsent = each.kind === "no border";
    each.middle ??= [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2];
    const sign = each.doubt ? "?" : isAbsent ? "×" : each.kind === "plain" ? "" : each.kind[0].toUpperCase();
    const pin = addPin(`border ${each.doubt ? "doubt" : isAbsent ? "absent" : ""}`, sign, each.middle, () => {
      place.hidden = true;
      edit(each.regions);
    });
    const line = document.createElementNS(lines.namespaceURI, "polyline");
    line.setAttribute("points", [from, each.middle, to].join(" "));
    pin.title = `${each.regions.join(" and ")}: ${each.kind}`;
    each.parts = [pin, line];
    if (!isAbsent) lines.append(line);
  }

  start(([x, y]) => {
    moveTo(place, [x, y]);
    [place.hidden, point.elements.x.value, point.elements.y.value] = [false, x, y];
    point.scrollIntoView({ block: "nearest" });
    point.elements.region.focus();
  });
  place.onclick = () => (place.hidden = true);
  for (const button of all("[data-show]")) {
    button.addEventListener("click", () => {
      const { regions, middle } = between(JSON.parse(button.dataset.show));
      choose(regions);
      view(Math.max(scale, (fitting() * Math.sqrt(points.size)) / 3.5), middle);
    });
  }
  const side = document.querySelector(".board-side");
  if (document.querySelector(".said")) side.scrollTop = sessionStorage.mapSide ?? 0;
  addEventListener("pagehide", () => (sessionStorage.mapSide = side.scrollTop));
  document.getElementById("show-found").addEventListener("change", ({ target }) => board.classList.toggle("bare", !target.checked));
}

if (board?.dataset.borders) review(...["marks", "borders", "unmarked"].map((name) => JSON.parse(board.dataset[name])));
else if (board) mark(document.querySelector("textarea[name=points]"));
