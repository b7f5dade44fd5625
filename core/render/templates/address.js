// A page's view lives in its address, so that a reload, Back and a link all come to the same one.
const inAddress = (name) => new URLSearchParams(location.search).get(name);

function addressWith(values) {
  const address = new URL(location.href);
  for (const [name, value] of Object.entries(values)) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  return address.href;
}

const noteInAddress = (values) => history.replaceState(null, "", addressWith(values));

// Sets the form's controls from the address, and from then on the address from them.
function keepInAddress(form, onChange) {
  const controls = [...form.elements].filter((control) => control.name);
  const usual = controls.map((control) => control.value);
  controls.forEach((control, index) => {
    control.value = inAddress(control.name) ?? usual[index];
    if (control.selectedIndex < 0) control.value = usual[index]; // The address is of an earlier version.
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    const values = controls.map(({ name, value }, index) => [name, value === usual[index] ? "" : value]);
    noteInAddress(Object.fromEntries(values));
    onChange();
  });
}
