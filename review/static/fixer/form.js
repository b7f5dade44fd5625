// The fixer's picture, timeline and fields, drawn from the fix as it stands.

import { $, counted, fill, h, showing } from "../dom.js";
import { boxElement } from "./boxes.js";
import { isPlaying, playhead } from "./frames.js";

const command = (action, label, key, attributes = {}) =>
  h("button", { type: "button", "data-fix": action, ...attributes }, label, key && h("kbd", { "aria-hidden": true }, key));

function numberField(name, label, value, attributes = {}) {
  const input = h("input", { type: "number", "data-sets": name, "data-key": name, ...attributes });
  return h("label", { "data-key": name }, h("span", {}, label), showing(input, String(value ?? "")));
}

export function drawPlayhead(fix, limits) {
  const { frame, start, end } = playhead;
  const share = (at) => `${(100 * (at - start)) / (end - start)}%`;
  const kept = `left: ${share(fix.first)}; right: calc(100% - ${share(fix.last + 1)})`;
  const cut = fix.splitAt !== null && h("i.cut", { style: `left: ${share(fix.splitAt)}` });
  fill($("fixer-kept"), h("i.kept", { style: kept }), cut);
  Object.assign($("fixer-scrubber"), { min: start, max: end - 1, value: frame });
  const isOutside = frame < fix.first || frame > fix.last;
  fill($("fixer-frame"), `Frame ${frame}`, isOutside && h("b", {}, " left out"));
  $("fixer-picture").classList.toggle("outside", isOutside);
  $("fixer-play").ariaLabel = isPlaying() ? "Pause" : "Play";
  const mark = ({ band, start_frame, end_frame }, index) =>
    start_frame <= frame &&
    frame < end_frame &&
    boxElement(band, limits.size, { class: "mark", "data-box": index, "data-key": index });
  const crop = boxElement(fix.crop, limits.size, { class: "crop", "data-box": "crop", "data-key": "crop" });
  fill($("fixer-boxes"), crop, fix.marks.map(mark));
}

export function drawForm(fix, limits, isMarking) {
  const [across, down] = limits.size;
  $("fixer-picture").style.setProperty("--ratio", (across * limits.pixel_aspect) / down);
  $("fixer-picture").classList.toggle("marking", isMarking);
  const crop = (name, label) => numberField(`crop.${name}`, label, fix.crop[name], { step: 2 });
  const section = (title, ...content) => h("section", { "data-key": title }, h("h3", {}, title), content);
  fill(
    $("fixer-fields"),
    section(
      "Crop",
      h("div.numbers", {}, crop("x", "X"), crop("y", "Y"), crop("width", "Width"), crop("height", "Height")),
      h("div.buttons", {}, command("whole", `Whole frame, ${across}×${down}`)),
    ),
    section(
      "Frames",
      h(
        "div.numbers",
        {},
        numberField("first", "First frame", fix.first),
        numberField("last", "Last frame", fix.last),
        numberField("splitAt", "Second clip from", fix.splitAt, { placeholder: "no split" }),
      ),
      h(
        "div.buttons",
        {},
        command("first", "Start here", "I"),
        command("last", "End here", "O"),
        command("split", "Split here", "S", { "aria-pressed": fix.splitAt !== null }),
      ),
      lengths(fix, limits),
    ),
    section(
      "Text to paint out",
      fix.marks.map(markFields),
      h("div.buttons", {}, command("mark", "Mark text", "T", { "aria-pressed": isMarking })),
      isMarking && h("p.aside", {}, "Drag a box around one line of text."),
    ),
  );
  drawPlayhead(fix, limits);
}

function markFields(mark, index) {
  const solid = h("input", { type: "checkbox", "data-sets": `marks.${index}.solid`, checked: mark.solid });
  return h(
    "div.numbers.mark",
    { "data-key": `${index} ${mark.solid}` },
    numberField(`marks.${index}.first`, `Mark ${index + 1} from`, mark.start_frame),
    numberField(`marks.${index}.last`, "To", mark.end_frame - 1),
    h("label.check", { title: "For a logo, or text on a plate" }, solid, "Whole box"),
    command("unmark", "✕", "", { class: "icon plain", "data-at": index, "aria-label": `Remove mark ${index + 1}` }),
  );
}

function lengths({ first, last, splitAt }, { splits }) {
  const parts = splitAt === null ? [last + 1 - first] : [splitAt - first, last + 1 - splitAt];
  return parts.map((frames) => {
    const holds = ([, [least, most]]) => least <= frames && frames <= (most ?? Infinity);
    const [name] = Object.entries(splits).find(holds) ?? [];
    const text = `${counted(frames, "frame")}, ${name ? `in the split ${name}` : "which no split holds"}`;
    return h("p.aside", { class: !name && "fails" }, text);
  });
}
