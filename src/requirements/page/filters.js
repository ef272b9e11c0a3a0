// Hides what the filters leave out, and opens a requirement's notes on a click.
const form = document.getElementById("filters");
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const requirements = all(".requirement");

function setOpen(requirement, open) {
  requirement.querySelector(".details").hidden = !open;
  requirement.querySelector("button").setAttribute("aria-expanded", open);
}

// The status and the search look only at the technologies that are shown.
function passes(requirement) {
  const { search, category, keyword, status } = form.elements;
  const text = all("button, dd, tr:not([hidden]) > .note", requirement)
    .map((part) => part.textContent.toLowerCase())
    .join(" ");
  return (
    (!category.value || requirement.dataset.category === category.value) &&
    (!keyword.value || requirement.dataset.keyword === keyword.value) &&
    (!status.value || requirement.querySelector(`.status.${status.value}:not([hidden])`)) &&
    search.value.toLowerCase().split(/\s+/).every((word) => text.includes(word))
  );
}

function filter() {
  const chosen = new Set(new FormData(form).getAll("technology"));
  for (const part of all("[data-technology]")) part.hidden = !chosen.has(part.dataset.technology);
  for (const cell of all("[colspan]")) cell.colSpan = chosen.size + 2;
  for (const requirement of requirements) requirement.hidden = !passes(requirement);
  const shown = requirements.filter((requirement) => !requirement.hidden);
  const categories = new Set(shown.map((requirement) => requirement.dataset.category));
  for (const heading of all(".category")) heading.hidden = !categories.has(heading.dataset.category);
  form.elements.count.value =
    `${shown.length} of ${requirements.length} shown. Click a row for its notes and sources.`;
}

function openAll() {
  for (const requirement of requirements) setOpen(requirement, form.elements.notes.checked);
}

function reveal(hash) {
  const requirement = requirements.find(({ id }) => `#${id}` === hash);
  if (!requirement) return;
  if (requirement.hidden) {
    for (const name of ["search", "category", "keyword", "status"]) form.elements[name].value = "";
    filter();
  }
  setOpen(requirement, true);
  requirement.scrollIntoView();
}

for (const requirement of requirements) {
  const details = requirement.querySelector(".details");
  requirement.rows[0].addEventListener("click", () => setOpen(requirement, details.hidden));
}
for (const link of all("a")) link.addEventListener("click", () => reveal(link.hash));
for (const event of ["input", "change"]) form.addEventListener(event, filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.elements.notes.addEventListener("input", openAll);
form.hidden = false;
openAll();
filter();
reveal(location.hash);
