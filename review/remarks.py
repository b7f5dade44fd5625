"""What the validator and the audit have to say about a case, as it stands after corrections."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from ..core.records import Case, Clip, other_language
from ..core.workfolder.findings import FINDINGS, Finding, read_findings
from ..prompting.checklists.blueprint import QuestionPlan
from ..prompting.checklists.faults import question_faults
from ..prompting.checklists.template_questions import QuestionWording
from ..prompting.kinds.catalog import Catalog
from ..prompting.kinds.wording import capitalized
from ..prompting.writing.validator import COPY_COMPLAINT, Draft, Validator
from .state import ReviewState, Stamp, stamp

_ABOUT_INSTRUCTION = re.compile(r"Instruction ([0-9]+) ")
_ABOUT_PROMPT = re.compile(r"target_(prompt|phrase|span)")


@dataclass(frozen=True)
class Remark:
    """Something found wrong in a case. `path` is the part of the case that it is about."""

    origin: Literal["validator", "audit"]
    path: str
    text: str


class RemarkFinder:
    """Finds the remarks on cases, and remembers them, since checking thousands of cases takes seconds."""

    def __init__(self) -> None:
        self._checked: dict[str, tuple[Case, Clip, list[Remark]]] = {}
        self._suspects: tuple[object, set[str]] = (None, set())
        self._audit: tuple[Stamp, dict[str, list[Finding]]] = (None, {})

    def remarks(self, state: ReviewState, case_ids: Collection[str]) -> dict[str, list[Remark]]:
        copies = self._copied(state, case_ids)
        findings = self._findings(state)
        remarks = {}
        for case_id in case_ids:
            case = state.outcome("case", case_id).row
            copy = [Remark("validator", "instructions.0", COPY_COMPLAINT)] if case.id in copies else []
            remarks[case.id] = [
                *copy,
                *self._faults(state, case),
                *_audit_remarks(case, findings.get(case.id, [])),
            ]
        return remarks

    def _faults(self, state: ReviewState, case: Case) -> list[Remark]:
        if case.clip_id not in state.reviewed.clips:
            return []
        clip = state.reviewed.clips[case.clip_id].row
        checked_case, checked_clip, remarks = self._checked.get(case.id, (None, None, []))
        if checked_case is not case or checked_clip is not clip:
            remarks = [
                *_prompt_remarks(case, clip, state.catalog),
                *_question_remarks(case),
            ]
            self._checked[case.id] = case, clip, remarks
        return remarks

    def _copied(self, state: ReviewState, case_ids: Collection[str]) -> set[str]:
        """Cases that repeat an earlier live one. Verdicts add no suspects, so most keys cost nothing."""
        wording = state.epoch, sum(bool(decision.changes or decision.undoes) for decision in state.log)
        checked_wording, all_suspects = self._suspects
        if checked_wording != wording:
            cases = [outcome.row for outcome in state.reviewed.cases.values()]
            all_suspects = _copies_among(cases, state.catalog)
            self._suspects = wording, all_suspects
        suspects = all_suspects.intersection(case_ids)
        if not suspects:
            return set()
        live = state.reviewed.live_cases()
        end = max((place for place, case in enumerate(live, 1) if case.id in suspects), default=0)
        return _copies_among(live[:end], state.catalog)

    def _findings(self, state: ReviewState) -> dict[str, list[Finding]]:
        now = stamp(state.work.root / FINDINGS)
        if now != self._audit[0]:
            by_case = defaultdict(list)
            for finding in read_findings(state.work.root):
                by_case[finding.case_id].append(finding)
            self._audit = now, by_case
        return self._audit[1]


def _copies_among(cases: list[Case], catalog: Catalog) -> set[str]:
    validator = Validator(catalog)
    copies = set()
    for case in cases:
        if validator.is_copy(case.instructions, case.clip_id):
            copies.add(case.id)
        validator.remember(case.instructions, case.clip_id)
    return copies


def _prompt_remarks(case: Case, clip: Clip, catalog: Catalog) -> Iterator[Remark]:
    if not clip.caption or case.written_by.get("instructions", "review") == "review":
        return  # Another benchmark's case has none of the fields that the validator goes by.
    prompt, phrase, span = (text or "" for text in (case.target_prompt, case.target_phrase, case.target_span))
    draft = Draft(case.instructions, prompt, phrase, span, language=other_language(case.language))
    for complaint in Validator(catalog).complaints(draft, clip):
        if about := _ABOUT_PROMPT.match(complaint):
            yield Remark("validator", about[0], capitalized(_ABOUT_PROMPT.sub(r"the target \1", complaint)))
        else:
            about = _ABOUT_INSTRUCTION.match(complaint)
            index = int(about[1]) - 1 if about else 0
            yield Remark("validator", f"instructions.{index}", complaint)


def _audit_remarks(case: Case, findings: list[Finding]) -> Iterator[Remark]:
    for finding in findings:
        for group in case.checklist[finding.group : finding.group + 1]:
            for index, question in enumerate(group.questions):
                same_answer = finding.answer in ("", question.expected_answer) or not question.expected_answer
                same_question = question.id == finding.question_id and question.question == finding.question
                if same_question and same_answer:
                    text = (
                        f"The unedited video already passes this, says {finding.judge}. {finding.reasoning}"
                    )
                    yield Remark("audit", f"checklist.{finding.group}.questions.{index}", text.strip())


def _question_remarks(case: Case) -> Iterator[Remark]:
    for number, group in enumerate(case.checklist):
        for index, question in enumerate(group.questions):
            options = question.options or {}
            plan = QuestionPlan(number, question.metric, question.type, question.expected_answer)
            wording = QuestionWording(question.question, options.get("A"), options.get("B"))
            for fault in question_faults([plan], [wording], other_language(case.language)):
                path = f"checklist.{number}.questions.{index}"
                yield Remark("validator", path, fault.replace("Question 1", "It", 1))
