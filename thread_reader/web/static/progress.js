// Shows how far a sent form and the reading of the forum have come, and a block as soon as it is met.
{
  const byId = (id) => document.getElementById(id);
  const newPostsShown = Number(byId("forum").dataset.newPosts);
  let isSending = false;
  let quietTicks = 0;

  function show(line, step) {
    line.hidden = !step;
    line.querySelector("span").textContent = step ?? "";
  }

  async function refreshForum() {
    const address = new URL(location);
    address.searchParams.delete("said");
    const page = new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
    byId("forum").replaceWith(page.getElementById("forum"));
  }

  async function tick() {
    const isBusy = isSending || !byId("reading").hidden || performance.now() < 5000;
    if (document.hidden || (!isBusy && ++quietTicks % 5)) return;
    const { work, reading, ended, new_posts } = await (await fetch("/progress")).json();
    show(byId("work"), isSending ? work || "Working" : work);
    if (ended !== Number(byId("forum").dataset.ended) && !isSending) await refreshForum();
    // A routine reading would push the page down under the pointer, so only one that is awaited shows.
    if (isBusy) show(byId("reading"), reading);
    byId("new-posts").hidden = new_posts === newPostsShown;
  }

  // A download leaves the page where it is, so only forms that are known to be slow count.
  document.addEventListener("submit", (event) => (isSending = !event.defaultPrevented && event.target.matches(".slow")));
  const again = () => setTimeout(() => tick().catch(() => {}).then(again), 1000);
  again();
}
