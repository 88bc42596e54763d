// Back restores the page as it was left, with the next query typed above these results.
addEventListener("pageshow", (event) => event.persisted && document.forms[0].reset());
