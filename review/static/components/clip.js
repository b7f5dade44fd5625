// The open clip: its caption and tags to correct, and why curation kept it or left it out.

import { button, capital, counted, h, rounded, words } from "../dom.js";
import { state } from "../state.js";
import { adder, caseAdder, choiceField, labelled, remover, textField } from "./fields.js";

const OVERLAY_ACTIONS = {
  in_border: "cropped away with a bar",
  cropped: "cropped away",
  trimmed: "trimmed away",
  inpainted: "painted out",
  rejected: "couldn't be removed",
};

export const newSubject = (name) => ({ name: name.toLowerCase(), kind: "object", count: 1 });

export function clipColumns(detail) {
  const { row, curation } = detail;
  const why = curation.status !== "kept" && [
    h(
      "b",
      {},
      `${curation.status === "failed" ? "Failed" : "Left out"} in curation: ${words(curation.reason)}. `,
    ),
    curation.detail && `${capital(curation.detail)}. `,
    row.status === "kept" && (row.fixed_in_review ? "Fixed in review." : "Restored in review."),
    row.status !== "kept" &&
      detail.no_restoring &&
      h("span.aside", {}, `It can't be restored. ${detail.no_restoring}`),
  ];
  const doubt =
    row.possible_overlays &&
    h(
      "div.notice.doubts.warn",
      {},
      h("b", {}, "It may show an overlay"),
      h("ul", {}, row.possible_overlays.map((overlay) => h("li", {}, whereabouts(overlay, row)))),
      h("span.aside", {}, "Keep the clip if that is part of the scene. Otherwise fix it, or reject it."),
    );
  const describable = row.path || row.caption;
  return [
    [why && h("p.notice", {}, why), doubt, describable ? [caption(row), tags()] : origin(detail)],
    [row.status === "kept" && caseAdder(row.id), measures(detail), describable && origin(detail)],
  ];
}

function whereabouts({ band, start_frame }, row) {
  const third = (middle, size, names) => names[Math.max(0, Math.min(2, Math.floor((3 * middle) / size)))];
  const down = third(band.y + band.height / 2 - row.crop.y, row.crop.height, ["top", "middle", "bottom"]);
  const across = third(band.x + band.width / 2 - row.crop.x, row.crop.width, [" left", "", " right"]);
  const seconds = Math.max(0, start_frame - row.start_frame) / row.fps;
  return `Text or a mark keeps its place at the ${down}${across}, from ${seconds.toFixed(1)} s on.`;
}

function caption(row) {
  const summary = textField("caption.summary", "Summary", { placeholder: "What the clip shows" });
  if (!row.caption) {
    const flag = row.imported_from ? " with --describe-imported" : "";
    const hint = `Write its summary here, or curate again${flag} to have it captioned and tagged.`;
    return h(
      "section.caption",
      {},
      h("h3", {}, "Caption"),
      h("div.lead", {}, summary),
      h("p.aside", {}, hint),
    );
  }
  const detail = (name, options) =>
    labelled(capital(name), textField(`caption.${name}`, capital(name), options));
  return [
    h(
      "section.caption",
      {},
      h("h3", {}, "Caption", h("kbd", { "aria-hidden": true }, "E")),
      h("div.lead", {}, summary),
      h(
        "div.fields",
        {},
        ["background", "atmosphere", "style", "camera"].map((name) => detail(name)),
      ),
      detail("actions", { as: "list", placeholder: "Separated by semicolons" }),
    ),
    h(
      "section.subjects",
      {},
      h("h3", {}, "Subjects"),
      row.caption.subjects.map(subject),
      adder("caption.subjects", "Add a subject", "Add a subject: one singular noun"),
    ),
  ];
}

function subject({ name }, index) {
  const path = `caption.subjects.${index}`;
  const text = (field, options) =>
    textField(`${path}.${field}`, `${capital(field)} of subject ${index + 1}`, {
      line: true,
      placeholder: field,
      ...options,
    });
  const choice = (field, choices) =>
    choiceField(`${path}.${field}`, `${capital(field)} of subject ${index + 1}`, choices);
  return h(
    "div.subject",
    {},
    text("count", { as: "count", inputmode: "numeric", placeholder: "many" }),
    text("color"),
    text("name"),
    remover("caption.subjects", index, `Remove the ${name}`),
    h("div.more", {}, choice("kind", state.folder.kinds), choice("role", state.folder.roles), text("action")),
  );
}

function tags() {
  const tag = ([name, topics]) =>
    labelled(capital(name), choiceField(`tags.${name}`, `${capital(name)} tag`, topics));
  return h(
    "section.tags",
    {},
    h("h3", {}, "Tags"),
    h("div.fields", {}, Object.entries(state.folder.tags).map(tag)),
  );
}

function measures(detail) {
  const limit = (measure) =>
    ["min" in measure && `≥ ${measure.min}`, "max" in measure && `≤ ${measure.max}`]
      .filter(Boolean)
      .join(", ");
  const ranked = detail.measures.toSorted((a, b) => b.fails - a.fails || !limit(a) - !limit(b));
  const line = (measure) =>
    h(
      "tr",
      { class: measure.fails && "fails" },
      h("th", { scope: "row" }, measure.fails && "✕ ", words(measure.name)),
      h("td", {}, rounded(measure.value)),
      h("td.limit", {}, limit(measure)),
    );
  return (
    ranked.length > 0 &&
    h("section.measures", {}, h("h3", {}, "Measures"), h("table", {}, h("tbody", {}, ranked.map(line))))
  );
}

function origin({ row, cases, no_source, listed_span: [start, end], listed_crop }) {
  const describe = (overlay) =>
    `${capital(overlay.kind)} in frames ${overlay.start_frame} to ${overlay.end_frame}: ${OVERLAY_ACTIONS[overlay.action] ?? "found"}`;
  const facts = [
    ["File", row.source],
    ["Clip's video", row.path],
    ["Imported from", row.imported_from],
    // These two are given as a list takes them, so that they can be copied.
    ["Frames", end > 0 && `${start} to ${end} (${counted(row.frames, "frame")} at ${rounded(row.fps)} fps)`],
    ["Crop", listed_crop],
    ["Camera", row.camera_motion],
    ...row.overlays.map((overlay) => ["Overlay", describe(overlay)]),
    ...(row.notes ?? []).map((note) => ["On reading", capital(note)]),
    ["Licence", row.license],
    ["Credit", row.attribution],
    ["Address", row.url],
    ["Caption by", row.caption?.written_by],
    ["Clip id", row.id],
  ].filter(([, value]) => value);
  return h(
    "section.origin",
    {},
    h("h3", {}, "Source"),
    h(
      "dl",
      {},
      facts.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]),
    ),
    no_source &&
      row.path &&
      row.crop &&
      h("p.aside", {}, `There is no view of it before cropping. ${no_source}`),
    cases.length > 0 && button("cross", `Its ${counted(cases.length, "case")}`, "C"),
  );
}
