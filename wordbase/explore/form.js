// The search form and the links. This runs before the data has arrived, so nothing typed is lost.

let isEdited = false; // Whether the form holds text that no view has shown yet.

// Addresses are set by script, because in a notebook a link would lead out of the page.
function go(hash) {
  isEdited = false;
  location.hash = hash;
}

addEventListener("click", (event) => {
  const followed = event.target.closest("a");
  if (!followed || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(followed.getAttribute("href"));
});

byId("search").onsubmit = (event) => {
  event.preventDefault();
  const typed = ["word", "other"].map((name) => [name, byId(name).value.trim()]);
  go(address(typed.filter(([, text]) => text)));
};

byId("search").addEventListener("input", ({ target }) => {
  // A new first word starts a new search, without the second word of the last.
  if (target.id === "word" && !isEdited) byId("other").value = "";
  isEdited = true;
});
