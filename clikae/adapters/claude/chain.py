"""Which records of a claude transcript are on its live branch.

Each record names its parent, but claude gets that wrong often enough that following the links loses
conversation: it writes old records again and hangs new ones on the copies, or hangs a shell command
on the first record. So a record goes on from the one before it, unless it shows that the user went
back. The reader and the index both decide here.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from clikae.model.json_access import Record, text_at

START = -1  # the parent of the first node


@dataclass
class Chain:
    """The tree of a transcript's records. Nodes are numbered in file order, so it has no cycle.

    The index gives it no tool's result. A parent that it never saw therefore stands for the node
    that was last at the time. Its fields are plain JSON, so that the index can put it away and take
    it up again when the file has grown.
    """

    parents: list[int] = field(default_factory=list)  # by node
    nodes: dict[str, int] = field(default_factory=dict)  # by uuid
    # The node that stands for each parent that was never seen.
    unseen: dict[str, int] = field(default_factory=dict)
    # The uuids that prompts hang on, as a set.
    prompt_parents: dict[str, int] = field(default_factory=dict)
    first_prompt: int | None = None
    last_prompt: int | None = None
    leaf: int = START  # the end of the live branch
    has_forked: bool = False
    last_repeat: int | None = None  # the node that was just written again, until a new record comes
    last_message: str | None = None  # the id of the model's latest message
    is_linked: bool = False  # whether the latest record named a parent
    # A node, and the parent that it gets if a prompt follows it.
    possible_rewind: list[int] | None = None

    def is_repeat(self, record: Record) -> bool:
        node = self.nodes.get(text_at(record, "uuid") or "")
        if node is not None:
            self.last_repeat = node
        return node is not None

    def add(self, record: Record, *, is_prompt: bool = False) -> int:
        """Add a record that is not a repeat, and return its node."""
        node = len(self.parents)
        named = parent_of(record)
        parent = self._node_named(named) if named else self.leaf
        if parent == self.last_repeat:
            parent = self.leaf
        elif is_prompt and self.is_linked and record.get("parentUuid", "") is None:
            parent = START  # the user went back to the very start
        if parent != self.leaf and not is_prompt:
            parent = self._parent_without_prompt(record, node, named, parent)
        self.has_forked |= parent != self.leaf
        self.parents.append(parent)
        self.leaf = node
        self.last_repeat = None
        self.is_linked = named is not None
        uuid = text_at(record, "uuid")
        if uuid:
            self.nodes[uuid] = node
        if record.get("type") == "assistant":
            self.last_message = text_at(record, "message", "id")
        if is_prompt:
            self.note_prompt(node, named)
        return node

    def add_to_leaf(self, uuid: str, parent_uuid: str, message_id: str) -> bool:
        """Add a model's record, as `add` would, if it is new and simply follows the last one."""
        parent = self.nodes.get(parent_uuid)
        if parent is None:
            parent = self.unseen.setdefault(parent_uuid, self.leaf)
        if parent != self.leaf or uuid in self.nodes or self.last_repeat is not None:
            return False
        self.leaf = self.nodes[uuid] = len(self.parents)
        self.parents.append(parent)
        self.is_linked = True
        self.last_message = message_id
        return True

    def note_prompt(self, node: int, parent_uuid: str | None) -> None:
        self.last_prompt = node
        if self.first_prompt is None:
            self.first_prompt = node
        if parent_uuid:
            self.prompt_parents[parent_uuid] = 0
        if self.possible_rewind and self._leads_to(self.possible_rewind[0], node):
            first, parent = self.possible_rewind
            self.parents[first] = parent
            self.has_forked = True
        self.possible_rewind = None

    def live(self) -> set[int]:
        found = set()
        node = self.leaf
        while node != START:
            found.add(node)
            node = self.parents[node]
        return found

    def _node_named(self, uuid: str) -> int:
        return self.nodes[uuid] if uuid in self.nodes else self.unseen.setdefault(uuid, self.leaf)

    def _parent_without_prompt(
        self, record: Record, node: int, named: str | None, parent: int
    ) -> int:
        """The parent of a record that is no prompt, and names one other than the leaf."""
        if _is_models_work(record):
            is_other_window = not self._leads_to(parent, self.leaf)
            return parent if is_other_window or self._answers_again(record, parent) else self.leaf
        if named in self.prompt_parents and not self._is_before_all_prompts(parent):
            # It takes a prompt's place: the user may have gone back, and then run a command before
            # asking again.
            self.possible_rewind = [node, parent]
        return self.leaf

    def _answers_again(self, record: Record, parent: int) -> bool:
        message = text_at(record, "message", "id")
        is_new_message = record.get("type") == "assistant" and message not in (
            None,
            self.last_message,
        )
        return is_new_message and parent == self.last_prompt

    def _is_before_all_prompts(self, node: int) -> bool:
        return self.first_prompt is None or node < self.first_prompt

    def _leads_to(self, ancestor: int, node: int) -> bool:
        while node > ancestor:
            node = self.parents[node]
        return node == ancestor


def parent_of(record: Record) -> str | None:
    return text_at(record, "parentUuid") or text_at(record, "logicalParentUuid")


def _is_models_work(record: Record) -> bool:
    return record.get("type") == "assistant" or "toolUseResult" in record
