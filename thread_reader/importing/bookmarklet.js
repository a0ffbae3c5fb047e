(() => {
  const visit = performance.getEntriesByType("navigation")[0];
  const page = (address) => address.split("#")[0];
  /* A service worker hides whether the network was used. After a reload it was. */
  const hidden = visit && (visit.workerStart > 0 || navigator.serviceWorker?.controller);
  const fetched = visit && (visit.transferSize > 0 || (hidden && visit.type === "reload"));
  /* A page from the browser's cache, or one that turned to another page in place, is not as old as its load time says. */
  if (visit && (!fetched || page(visit.name) !== page(location.href))) {
    alert("Thread Reader: reload this page, then click the button again.");
    return;
  }
  const loaded = new Date(performance.timeOrigin + (visit ? visit.responseStart : 0)).toISOString();
  const stamp = JSON.stringify({ url: location.href, loaded_at: loaded }).replaceAll("--", "-\\u002d");
  const text = "\ufeff<!-- thread-reader " + stamp + " -->\n<!DOCTYPE html>\n" + document.documentElement.outerHTML;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/html" }));
  link.download = "thread-reader-" + loaded.replace(/\D/g, "") + ".html";
  link.click();
})();
