"""The user's command as a maker of edits: one process for each case."""

from dataclasses import dataclass

from .base import EditJob, Effort, Maker, NoEdit, Workplace
from .command_template import PLACEHOLDERS, CommandLine
from .process import log_ending, supervise


@dataclass(frozen=True, kw_only=True)
class CommandMaker(Maker):
    command: CommandLine

    @classmethod
    def of(cls, command: CommandLine) -> "CommandMaker":
        return cls(name="command", settings=(command,), command=command)

    def make(self, job: EditJob, place: Workplace) -> Effort:
        if "output_frames" in self.command.placeholders:
            job.output_frames.mkdir()
        values = {name: str(getattr(job, name)) for name in PLACEHOLDERS if name != "instructions"}
        values["fps"] = f"{round(job.fps, 3):g}"
        arguments, variables = self.command.fill(values, job.instructions)
        log = place.logs / f"{job.case_id}.log"
        outcome = supervise(
            arguments, place.users_variables() | variables, log, place.timeout, alone=place.alone
        )
        if outcome.problem:
            raise NoEdit(outcome.problem + log_ending(log))
        return Effort(outcome.seconds, outcome.peak_gpu_mb)

    def failure_text(self, reason: str) -> str:
        return f"the command {reason.removeprefix('it ')}"
