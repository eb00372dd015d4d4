"use strict";
// Whatever comes from a run goes onto the page as a text node, and never as markup.

const PAGE = 50;
const { verdicts, tasks, episodes } = JSON.parse(document.getElementById("run").textContent);
const [filters, list, more, count] = ["filters", "list", "more", "count"].map((id) => document.getElementById(id));

const spaced = (name) => name.replaceAll("_", " ");
const capital = (name) => name[0].toUpperCase() + name.slice(1);
const anchor = (episode) => `#${encodeURIComponent(episode.id)}/${episode.trial}`;

function element(name, classes, ...children) {
  const made = document.createElement(name);
  if (classes) made.className = classes;
  made.append(...children.flat().filter(Boolean));
  return made;
}
const tag = (text, kind = "") => element("span", `tag ${kind}`, text);
const bullets = (lines) => lines?.length && element("ul", "", lines.map((line) => element("li", "", line)));
const section = (title, classes, ...children) => element("section", classes, element("h3", "", title), ...children);
const facts = (pairs) =>
  element("dl", "facts", pairs.filter(([, fact]) => fact).flatMap(([name, fact]) => [element("dt", "", name), element("dd", "", fact)]));

// One episode

function verdictBox(name, verdict) {
  return section(`${capital(name)} verdict`, "box",
    verdict.passed ? tag("passed", "good") : tag("failed", "bad"), " ",
    verdict.cause && tag(spaced(verdict.cause)),
    bullets([...verdict.reasons, ...(verdict.notes ?? [])]));
}

function expectedBesideActual({ expected, answer, posts, reads }) {
  const proposed = posts.filter((post) => post.accepted).map((post) => post.gist);
  return element("div", "columns",
    expected && section("Expected", "box", facts([
      ["Answer", element("code", "", expected.answer ?? "any")],
      ["Writes", bullets(expected.writes) || "none"],
      ["Because of", expected.because],
    ])),
    section("Actual", "box", facts([
      ["Answer", element("code", "", answer ?? "none")],
      ["Proposed writes", bullets(proposed) || "none"],
      ["Reads", reads ? bullets(reads.map((read) => element("code", "", read))) || "none" : "not on record"],
    ])));
}

function postEntry(post) {
  return element("details", post.accepted ? "step" : "step refused",
    element("summary", "", element("code", "", `POST ${post.path} `),
      tag(post.fate, post.accepted ? "" : "bad"), " ",
      post.accepted && (post.problem ? tag("invalid FHIR", "warning") : tag("valid FHIR", "good")), " ",
      tag(`composed by the ${post.composed_by}`)),
    facts([["Problem", post.problem], ["Rationale", post.rationale]]),
    element("pre", "", post.sent));
}

function step(message) {
  const made = element("details", `step ${message.role}${message.is_error ? " refused" : ""}`,
    element("summary", "", element("b", "", message.role), " ",
      message.name && element("code", "", `${message.name} ${message.arguments ?? ""}`)),
    element("pre", "", message.text));
  made.open = message.role === "assistant" || message.role === "tool";
  return made;
}

function story(episode) {
  const task = tasks[episode.id];
  const link = element("a", "", "Link to this episode");
  link.href = anchor(episode);
  return element("div", "story",
    section("Task", "", element("p", "", task.instruction), element("p", "muted", task.context)),
    episode.detail && section(`It ended in ${spaced(episode.outcome)}`, "", element("pre", "", episode.detail)),
    episode.clinical && element("div", "columns", verdicts.map((name) => episode[name] && verdictBox(name, episode[name]))),
    expectedBesideActual(episode),
    episode.posts.length && section("POST log", "", episode.posts.map(postEntry)),
    episode.transcript.length && section("Transcript", "", episode.transcript.map(step)),
    element("p", "muted", episode.cost && `${episode.cost} · `, link));
}

function row(episode) {
  const marks = verdicts.filter((name) => episode[name]).map((name) =>
    episode[name].passed ? tag(`✓ ${name}`, "good") : tag(`✗ ${name}`, "bad"));
  const made = element("details", "episode", element("summary", "",
    element("code", "", episode.id, repeated && element("span", "muted", ` #${episode.trial}`)),
    element("span", "tags", marks,
      episode.outcome === "error" && tag("error, not scored", "warning"),
      episode.clinical?.harmful && tag("harmful", "bad"),
      episode.leaked && tag("memory overlap", "warning")),
    element("span", "why", episode.reasons[0])));
  made.addEventListener("toggle", () => made.append(story(episode)), { once: true });
  return made;
}

// The list

const RESULTS = Object.fromEntries([
  ...verdicts.flatMap((name) => [
    [`failed ${name}`, (episode) => episode[name]?.passed === false],
    [`passed ${name}`, (episode) => episode[name]?.passed],
  ]),
  ["verdicts differ", (episode) => episode.official && episode.official.passed !== episode.clinical.passed],
  ["harmful", (episode) => episode.clinical?.harmful],
  ["invalid FHIR", (episode) => episode.posts.some((post) => post.accepted && post.problem)],
  ["memory overlap", (episode) => episode.leaked],
  ["error", (episode) => episode.outcome === "error"],
]);
const repeated = new Set(episodes.map((episode) => episode.id)).size < episodes.length;
let matching = [];

function prepare() {
  let system = "";
  for (const episode of episodes) {
    // A system prompt is stored only where it differs from the one before.
    for (const message of episode.transcript) if (message.role === "system") system = message.text ??= system;
    episode.reasons = [...["clinical", "official"].flatMap((name) => episode[name]?.reasons ?? []), episode.detail];
    episode.words = [episode.id, tasks[episode.id].instruction, episode.answer, ...episode.reasons].join("\n").toLowerCase();
  }
  episodes.sort((a, b) => tasks[a.id].position - tasks[b.id].position || a.trial - b.trial);
  const offer = (name, values) =>
    filters.elements[name].append(new Option("all", ""), ...[...new Set(values)].filter(Boolean).map((value) => new Option(spaced(value), value)));
  offer("result", Object.keys(RESULTS).filter((name) => episodes.some(RESULTS[name])));
  offer("family", Object.values(tasks).map((task) => task.family));
  offer("cause", episodes.map((episode) => episode.clinical?.cause));
}

function show(atLeast = PAGE) {
  const shown = list.children.length;
  list.append(...matching.slice(shown, shown + atLeast).map(row));
  more.hidden = list.children.length === matching.length;
}

function filter(only = () => true) {
  const { text, result, family, cause } = Object.fromEntries(new FormData(filters));
  const words = text.trim().toLowerCase();
  matching = episodes.filter((episode) => only(episode)
    && (!result || RESULTS[result](episode))
    && (!family || tasks[episode.id].family === family)
    && (!cause || episode.clinical?.cause === cause)
    && episode.words.includes(words));
  count.textContent = `${matching.length.toLocaleString("en")} of ${episodes.length.toLocaleString("en")}`;
  list.replaceChildren();
  show();
}

function filterBy(chosen) {
  for (const name of ["text", "result", "family", "cause"]) filters.elements[name].value = chosen[name] ?? "";
  filter();
}

function followLink() {
  const linked = episodes.find((episode) => anchor(episode) === location.hash);
  if (!linked) return;
  filterBy({});
  filter((episode) => episode === linked);
  list.firstChild.open = true;
  list.querySelector("summary").focus();
}

function chooseVerdict() {
  const { value } = document.querySelector("[name=verdict]:checked");
  for (const chart of document.querySelectorAll(".chart")) chart.hidden = chart.dataset.verdict !== value;
}

filters.addEventListener("input", () => filter());
filters.addEventListener("submit", (event) => event.preventDefault());
filters.addEventListener("reset", () => filterBy({}));
more.addEventListener("click", () => {
  const next = list.children.length;
  show(4 * PAGE);
  list.children[next].firstChild.focus();
});
for (const link of document.querySelectorAll("[data-family], [data-cause]")) {
  link.addEventListener("click", () => filterBy(link.dataset));
}
document.querySelector(".switch").addEventListener("change", chooseVerdict);
addEventListener("pageshow", chooseVerdict); // A browser restores the switch on the way back.
addEventListener("hashchange", followLink);

prepare();
filter();
followLink();
