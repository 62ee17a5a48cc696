"""What the index learns from reading one session file."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from clikae.model.conversation import MessageKind
from clikae.model.usage import Response


@dataclass
class IndexEntry:
    """What the index keeps of one session file. An adapter extends it as the file grows."""

    id: str | None = None  # where the file records one
    parent: str | None = None  # of a subagent: the id of a session that it works for
    cwd: str | None = None
    user_title: str | None = None
    machine_title: str | None = None
    recap: str | None = None
    branch: str | None = None  # the latest
    branches: list[str] = field(default_factory=list)
    model: str | None = None  # the latest
    models: list[str] = field(default_factory=list)
    context_tokens: int | None = None  # how long the conversation was at its latest request
    bad_counts: int = 0  # records whose tokens are negative, missing or absurd
    updated_at: float | None = None
    hidden: bool = False
    # The steps that `show` numbers, and the mail. A tool call's text is its `actions`.
    messages: list[tuple[MessageKind, str]] = field(default_factory=list)
    # By id. Only those of this reading: the earlier ones have gone on to the usage history.
    responses: dict[str, Response] = field(default_factory=dict)
    memo: dict[str, Any] = field(default_factory=dict)  # the adapter's own, kept as JSON

    def add_response(self, response: Response) -> None:
        """A response that is recorded several times counts once, with its largest figures."""
        earlier = self.responses.setdefault(response.id, response)
        if earlier is not response:
            earlier.raise_to(response)

    def use_model(self, model: str | None) -> None:
        if model and model != self.model:
            self.model = model
            if model not in self.models:
                self.models.append(model)

    def use_branch(self, branch: str | None) -> None:
        if branch and branch != self.branch:
            self.branch = branch
            if branch not in self.branches:
                self.branches.append(branch)
