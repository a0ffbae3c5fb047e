// Pans and zooms the drawn map, and shows the region that is clicked.
const pane = document.querySelector(".map-window");
if (pane) await start();

async function start() {
  const [sheet, picture, outline] = [".map-sheet", "img", "canvas"].map((part) => pane.querySelector(part));
  const choice = document.getElementById("region-choice");
  const numbers = Object.assign(new Image(), { src: pane.dataset.numbers });
  await picture.decode();

  // The view is kept from one round or colouring to the next, while the picture is as wide.
  const key = `map view ${picture.naturalWidth}`;
  const fitting = () => Math.min(pane.clientWidth / picture.naturalWidth, pane.clientHeight / picture.naturalHeight);
  const whole = { x: 0, y: 0, scale: 0 };
  let view;
  function show({ x, y, scale }) {
    scale = Math.max(fitting(), Math.min(scale, 4));
    const within = (at, room) => (room > 0 ? room / 2 : Math.max(room, Math.min(at, 0)));
    x = within(x, pane.clientWidth - picture.naturalWidth * scale);
    y = within(y, pane.clientHeight - picture.naturalHeight * scale);
    view = { x, y, scale };
    sheet.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
    sessionStorage[key] = JSON.stringify(scale > fitting() ? view : whole);
  }
  function zoom(by, x = pane.clientWidth / 2, y = pane.clientHeight / 2) {
    by = Math.min(by, 4 / view.scale);
    show({ x: x - (x - view.x) * by, y: y - (y - view.y) * by, scale: view.scale * by });
  }
  const move = (x, y) => show({ ...view, x: view.x + x, y: view.y + y });
  function inPane({ clientX, clientY }) {
    const { left, top } = pane.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }
  new ResizeObserver(() => show(sessionStorage[key] ? JSON.parse(sessionStorage[key]) : whole)).observe(pane);

  const tools = { in: () => zoom(1.5), out: () => zoom(1 / 1.5), fit: () => show(whole) };
  const keys = {
    "+": tools.in, "=": tools.in, "-": tools.out, 0: tools.fit,
    ArrowLeft: () => move(60, 0), ArrowRight: () => move(-60, 0), ArrowUp: () => move(0, 60), ArrowDown: () => move(0, -60),
  };
  for (const button of pane.querySelectorAll("[data-zoom]")) button.addEventListener("click", tools[button.dataset.zoom]);
  pane.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  pane.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / (event.deltaMode ? 15 : 500)), ...inPane(event));
  }, { passive: false });

  // Each pixel of `numbers` gives the place of its region in the list of choices.
  await numbers.decode();
  const { width, height } = Object.assign(outline, { width: numbers.width, height: numbers.height });
  const pen = outline.getContext("2d");
  pen.drawImage(numbers, 0, 0);
  const pixels = pen.getImageData(0, 0, width, height).data;
  const placeAt = (x, y) => (x < 0 || y < 0 || x >= width || y >= height ? 0 : pixels[4 * (y * width + x)] + 256 * pixels[4 * (y * width + x) + 1]);
  function placeUnder(event) {
    const [x, y] = inPane(event);
    return placeAt(Math.floor((x - view.x) / view.scale), Math.floor((y - view.y) / view.scale));
  }

  function drawOutline() {
    const place = choice.selectedIndex, edge = [];
    for (let y = 0; place && y < height; y++) {
      for (let x = 0; x < width; x++) {
        const isEdge = placeAt(x, y) === place && [placeAt(x - 1, y), placeAt(x + 1, y), placeAt(x, y - 1), placeAt(x, y + 1)].some((other) => other !== place);
        if (isEdge) edge.push([x, y]);
      }
    }
    pen.clearRect(0, 0, width, height);
    for (const [colour, size] of [["#000", 11], ["#fff", 5]]) {
      pen.fillStyle = colour;
      for (const [x, y] of edge) pen.fillRect(x - size / 2, y - size / 2, size, size);
    }
  }

  async function choose() {
    drawOutline();
    const address = new URL(location), region = choice.value;
    address.searchParams.delete("said");
    address.searchParams.set("region", region);
    const page = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
    if (choice.value !== region) return;
    history.replaceState(null, "", address);
    for (const back of document.getElementsByName("back")) back.value = address.pathname + address.search;
    if (!page.getElementById("region")) return location.reload();
    for (const part of document.querySelectorAll("[data-refresh]")) part.replaceChildren(...page.getElementById(part.id).childNodes);
  }
  choice.addEventListener("change", choose);

  let drag;
  pane.addEventListener("pointerdown", (event) => {
    if (event.button || event.target.closest("button")) return;
    drag = { x: event.clientX, y: event.clientY, distance: 0 };
    pane.setPointerCapture(event.pointerId);
  });
  pane.addEventListener("pointermove", (event) => {
    pane.classList.toggle("over-region", !drag && placeUnder(event) > 0);
    if (!drag) return;
    const [x, y] = [event.clientX - drag.x, event.clientY - drag.y];
    drag = { x: event.clientX, y: event.clientY, distance: drag.distance + Math.hypot(x, y) };
    move(x, y);
  });
  pane.addEventListener("lostpointercapture", () => (drag = null));
  pane.addEventListener("pointerup", (event) => {
    if (!drag || drag.distance > 5) return;
    choice.selectedIndex = placeUnder(event);
    choose();
  });
  drawOutline();
  pane.dataset.ready = "";
}
