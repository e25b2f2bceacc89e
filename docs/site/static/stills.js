// Give each explorer's still one slider, over the frames that were saved with it.
document.addEventListener("DOMContentLoaded", () => {
  for (const still of document.querySelectorAll(".poseinv-still")) {
    const note = still.querySelector(".poseinv-wake em");
    const saved = still.querySelector("script[type='application/json']");
    note.textContent = saved ? "On this page, one slider works. Run the notebook for the rest." : "A still. Run the notebook to use it.";
    if (!saved) continue;

    const { label, values, start, frames } = JSON.parse(saved.textContent);
    const control = document.createElement("label");
    control.innerHTML = `<span></span><input type="range" max="${values.length - 1}" value="${start}" autocomplete="off"><output></output>`;
    const [name, slider, readout] = control.children;
    const picture = still.querySelector(".poseinv-frame");
    name.textContent = label;
    slider.oninput = () => {
      readout.textContent = values[slider.value];
      picture.innerHTML = frames[slider.value];
    };
    picture.before(control);
    slider.oninput();
  }
});
