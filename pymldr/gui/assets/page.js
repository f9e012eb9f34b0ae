// One listener serves every button, so that the server can send plain HTML.
document.addEventListener("click", async ({ target }) => {
  const sender = target.closest("[data-send]");
  if (sender) {
    // A number that was just typed has to arrive before the click does.
    $(":focus, input[type=number], input[type=text].shiny-bound-input").filter(".shiny-bound-input").not("[type=file]").trigger("change");
    Shiny.setInputValue(sender.dataset.send, sender.dataset.value, { priority: "event" });
  }
  const copier = target.closest("[data-copy]");
  if (copier) {
    getSelection().selectAllChildren(document.getElementById(copier.dataset.copy));
    // Unlike navigator.clipboard, this also works where the page is not served from this computer.
    copier.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl-C";
    setTimeout(() => (copier.textContent = "Copy"), 2000);
  }
});

Shiny.addCustomMessageHandler("download", ({ name, address }) => {
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
});
