"""What a command spends on chat models."""

from dataclasses import dataclass


@dataclass
class Ledger:
    """Shared by every model of one command."""

    max_requests: int | None = None
    dry_run: bool = False
