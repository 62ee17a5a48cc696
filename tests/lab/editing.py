"""A made-up claude session that really changes a project, and remembers it after each step."""

import difflib
import os
import uuid

from tests.harness import Transcript, git, write


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


class Editing:
    """With `has_results` false, only the calls are recorded, as in an import."""

    def __init__(self, clikae, files, *, in_git=True, has_results=True):
        self.project = clikae.project
        self.transcript = Transcript(clikae.claude("a"), self.project)
        self.id = self.transcript.id
        self.has_results = has_results
        for name, content in files.items():
            write(self.project / name, content, at=self.transcript.at - 100)
        if in_git:
            git("init", cwd=self.project)
            self._commit(self.transcript.at - 50)
        os.utime(self.project, (self.transcript.at - 100,) * 2)
        self.after = [files_in(self.project)]  # by step
        self.prompt("Make it so.")

    def _commit(self, at):
        os.environ["GIT_COMMITTER_DATE"] = f"@{int(at)} +0000"
        git("add", ".", cwd=self.project)
        git("commit", "--allow-empty", "-m", "Work", cwd=self.project)
        del os.environ["GIT_COMMITTER_DATE"]

    def _ended(self):
        self.after.append(files_in(self.project))
        return len(self.after) - 1

    def prompt(self, text):
        self.transcript.prompt(text)
        return self._ended()

    def reply(self, text="Done."):
        self.transcript.reply(text)
        return self._ended()

    def _call(self, tool, arguments, changes, result=None, output="ok"):
        call = f"toolu_{uuid.uuid4().hex}"
        self.transcript.reply([{"type": "tool_use", "id": call, "name": tool, "input": arguments}])
        at = self.transcript.at + 0.5
        for name, content in changes.items():
            path = self.project / name
            path.unlink() if content is None else write(path, content, at=at)
            os.utime(path.parent, (at, at))
        recorded = {"toolUseResult": result} if result and self.has_results else {}
        answer = [{"tool_use_id": call, "type": "tool_result", "content": output}]
        self.transcript.prompt(answer, **recorded)
        return self._ended()

    def edit(self, name, old, new, *, keeps_original=True):
        path = self.project / name
        raw = path.read_bytes().decode()
        before = raw.replace("\r\n", "\n")
        after = before.replace(old, new, 1)
        result = {
            "filePath": str(path),
            "oldString": old,
            "newString": new,
            "originalFile": before if keeps_original else None,
            "structuredPatch": _hunks(before, after),
        }
        arguments = {"file_path": str(path), "old_string": old, "new_string": new}
        written = after.replace("\n", "\r\n") if "\r\n" in raw else after
        return self._call("Edit", arguments, {name: written}, result)

    def write(self, name, text):
        path = self.project / name
        before = path.read_text() if path.exists() else None
        result = {
            "type": "create" if before is None else "update",
            "filePath": str(path),
            "content": text,
            "originalFile": before,
            "structuredPatch": [],
        }
        output = "File created successfully" if before is None else "The file has been updated"
        arguments = {"file_path": str(path), "content": text}
        return self._call("Write", arguments, {name: text}, result, output)

    def shell(self, command, changes=None):
        return self._call("Bash", {"command": command}, changes or {})

    def commit(self):
        self._commit(self.transcript.at + 1.5)
        return self.shell("git commit -am Work")


def _hunks(before, after):
    hunks = []
    for line in list(difflib.unified_diff(before.splitlines(), after.splitlines()))[2:]:
        if line.startswith("@@"):
            hunks.append({"newStart": int(line.split()[2].split(",")[0]), "lines": []})
        else:
            hunks[-1]["lines"].append(line)
    return hunks
