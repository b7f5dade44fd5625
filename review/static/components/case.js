// The open case: its prompts and questions to correct, each with what was found wrong in it.

import { button, h } from "../dom.js";
import { state } from "../state.js";
import { adder, caseAdder, choiceField, labelled, remarksOn, remover, textField } from "./fields.js";

const YES_OR_NO = ["Single-TF", "Dual-TF"];

const STALE = {
  source_prompt: (causes) => `The source prompt was written before ${causes} changed.`,
  instructions: (causes) => `The instruction and its fields may disagree, since ${causes} changed.`,
  target_prompt: (causes) => `The target prompt was written before ${causes} changed.`,
  checklist: (causes) => `The questions were written before ${causes} changed.`,
};

const isScore = (question) => question.type === "Score-MCQ";

// "Which? | one | other" makes a choice. A group of scores gets a score, and any other a yes-or-no.
export function newQuestion(text, group) {
  const numbers = group.map(({ id }) => Number(id.match(/\d+$/)?.[0] ?? 0));
  const id = `Q${Math.max(0, ...numbers) + 1}`;
  const [question, A, B] = text.split("|").map((part) => part.trim());
  if (group.length && group.every(isScore)) {
    return { id, type: "Score-MCQ", metric: group[0].metric, question: text };
  }
  const metric = state.folder.metrics[0];
  if (B) return { id, type: "AB-MCQ", metric, question, options: { A, B }, expected_answer: "A" };
  return {
    id,
    type: text.includes("Video A") ? "Dual-TF" : "Single-TF",
    metric,
    question: text,
    expected_answer: "Yes",
  };
}

export function caseColumns({ row, written, clip, stale }) {
  const leftOut = state.rows.case.get(row.id)?.reason;
  const notice =
    leftOut && h("p.notice", {}, "Its clip is left out or in another split, so no export holds this case.");
  const prompt = (path, label) =>
    h("div.part", { class: path in stale && "is-stale" }, labelled(label, textField(path, label)), remarksOn(path));
  const subjects = clip?.caption?.subjects.map((subject) =>
    [subject.count, subject.color, subject.name, subject.which].filter(Boolean).join(" "),
  );
  const prompts = h(
    "section.prompts",
    {},
    prompt("source_prompt", "Source prompt"),
    prompt("target_prompt", "Target prompt"),
    h("div.fields", {}, prompt("target_phrase", "Target phrase"), prompt("target_span", "Target span")),
  );
  const about = h(
    "section.origin",
    {},
    h("h3", {}, "Clip"),
    h(
      "dl",
      {},
      [
        ["File", state.rows.clip.get(row.clip_id)?.name],
        ["Subjects", subjects?.join(", ")],
        ["Written by", row.written_by.instructions],
        ["Confidence", row.confidence?.toFixed(2)],
        ["Language", row.language],
      ].map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)]),
    ),
    clip &&
      h(
        "div.buttons",
        {},
        button("cross", "Open the clip", "C"),
        button("fix", "Fix the clip", "V"),
        !leftOut && button("rejectClip", "Reject the clip", "⇧X"),
      ),
  );
  return [
    [
      notice,
      staleNotice(stale),
      doubts(row, written),
      row.instructions.map((instruction, index) => instructionSection(instruction, index, row)),
      prompts,
      about,
      !leftOut && caseAdder(row.clip_id),
    ],
    checklist(row, stale),
  ];
}

// The texts that were written from something that has been corrected since.
function staleNotice(stale) {
  const parts = Object.keys(stale);
  const confirm = (label, names) => button("confirmTexts", label, "", { "data-parts": names.join(" ") });
  const line = (part) =>
    h("li", { "data-key": part }, h("span", {}, STALE[part](stale[part])), confirm("Still fits", [part]));
  return (
    parts.length > 0 &&
    h(
      "div.notice.stale.warn",
      {},
      h("b", {}, "Stale since a correction"),
      h("ul", {}, parts.map(line)),
      h("div.buttons", {}, button("refresh", "Write again", "⇧G"), parts.length > 1 && confirm("All still fit", parts)),
    )
  );
}

// Why the case may not be fit to publish. Settled doubts stay in view, as a reminder of what to check.
function doubts(row, written) {
  const reasons = row.doubts ?? written.doubts;
  if (!reasons) return null;
  const confidence = row.confidence === undefined ? "" : `, confidence ${row.confidence.toFixed(2)}`;
  return h(
    "div.notice.doubts",
    { class: row.doubts && "warn" },
    h("b", {}, row.doubts ? `Doubtful${confidence}` : "Doubts that you have settled"),
    h(
      "ul",
      {},
      reasons.map((reason) => h("li", {}, reason)),
    ),
    row.doubts && h("span.aside", {}, "Keeping or correcting the case settles them."),
  );
}

function instructionSection(instruction, index, row) {
  const path = `instructions.${index}`;
  const name = row.instructions.length > 1 ? `Instruction ${index + 1}` : "Instruction";
  const line = (field, label, options) =>
    labelled(label, textField(`${path}.${field}`, label, { line: true, ...options }));
  const counts = instruction.count !== null || instruction.category === "quantity_modification";
  return h(
    "section.instruction",
    {},
    h("h3", {}, name, index === 0 && h("kbd", { "aria-hidden": true }, "E")),
    h("div.lead", {}, textField(`${path}.text`, name)),
    remarksOn(path),
    h(
      "div.fields.compact",
      {},
      labelled(
        "Subcategory",
        choiceField(`${path}.subcategory`, "Subcategory", state.folder.subcategories, instruction.operation),
        "wide",
      ),
      line("target", "Target"),
      line("after", "Becomes", { title: "New words here replace the old ones in the prompts and questions" }),
      counts && line("count", "Count", { as: "count", inputmode: "numeric" }),
    ),
  );
}

function checklist(row, stale) {
  const key = Object.keys(stale).length ? "" : "⇧G";
  const rewrite = button("questions", row.checklist.length ? "Write again" : "Write them now", key);
  const shortcut = h("kbd", { "aria-hidden": true }, "Q");
  const heading = (group, index) => {
    if (group.questions.every(isScore)) return "What must stay";
    return (
      row.instructions.length > 1 &&
      row.instructions[index] &&
      `${index + 1}. ${row.instructions[index].text}`
    );
  };
  return h(
    "section.checklist",
    {},
    h("div.heading", {}, h("h3", {}, "Questions", shortcut, stale.checklist && h("span.chip.warn", {}, "Stale")), rewrite),
    h(
      "p.aside",
      {},
      row.checklist.length
        ? "Video A is the source, and Video B the edit."
        : "This case has no questions yet.",
    ),
    row.checklist.map((group, index) => {
      const path = `checklist.${index}.questions`;
      const title = heading(group, index);
      const hint =
        title === "What must stay" ? "Add a question" : "Add a question, or a choice: Which? | one | other";
      return h(
        "div.group",
        {},
        title && h("h4", {}, title),
        group.questions.map((question, at) => questionFields(question, path, at)),
        adder(path, `Add a question to group ${index + 1}`, hint),
      );
    }),
  );
}

function questionFields(question, list, at) {
  const path = `${list}.${at}`;
  const answers = state.folder.answers[question.type] ?? [];
  const option = (letter) =>
    labelled(letter, textField(`${path}.options.${letter}`, `Option ${letter}`), "option");
  const remarks = remarksOn(path);
  return h(
    "div.question",
    { "data-key": `${question.id} ${at}`, class: remarks.length > 0 && "doubted" },
    textField(`${path}.question`, `Question ${question.id}`),
    question.type === "AB-MCQ" && h("div.options", {}, ["A", "B"].map(option)),
    h(
      "div.traits",
      {},
      answers.length > 0 &&
        labelled("Expects", choiceField(`${path}.expected_answer`, "Expected answer", answers), "expects"),
      choiceField(`${path}.metric`, "Metric", state.folder.metrics),
      YES_OR_NO.includes(question.type)
        ? choiceField(`${path}.type`, "Type", YES_OR_NO)
        : h("span.type", {}, question.type),
      remover(list, at, `Remove question ${question.id}`),
    ),
    remarks,
  );
}
