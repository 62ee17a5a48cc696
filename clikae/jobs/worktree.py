"""A job's own branch and worktree: making them, committing the result, and removing the folder.

The model can change anything in the worktree, such as its `.git` link, a folder of hooks or a
filter's script. So git is always told which git folder to use, and it runs no hook, and no filter
but git-lfs.
"""

from __future__ import annotations

import functools
import itertools
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from clikae.model import formatting
from clikae.model.job import FileChange
from clikae.model.plain_text import encodable
from clikae.model.queued_job import Job, Worktree
from clikae.store import job_worktrees
from clikae.store.store import Store
from clikae.system import files, git, projects, trash
from clikae.text.errors import ClikaeError, CodedError
from clikae.text.message import Message

_BRANCH_PREFIX = "clikae-job/"
_FALLBACK_IDENTITY = {"NAME": "clikae", "EMAIL": "clikae@localhost"}
_adding = threading.Lock()  # git trips over a worktree that another git is still setting up


def slug(words: str, most: int = 40) -> str:
    return "-".join(re.findall("[a-z0-9]+", words.lower()))[:most].strip("-")


def checkout_for(cwd: Path | str) -> projects.Checkout:
    """The checkout that a job in that directory gets a worktree of."""
    checkout = projects.checkout_of(cwd)
    if checkout is None:
        advice = Message("leave_out_worktree")
        raise CodedError("worktree_needs_git", path=formatting.place(cwd), next_step=advice)
    return checkout


def plan(store: Store, job: Job, earlier: list[Job]) -> Worktree:
    """Choose a folder and a branch that are free. `earlier` are the jobs that it follows."""
    cwd = files.real(job.request.cwd)
    checkout = checkout_for(cwd)
    assert job.request.commit
    repository = checkout.repository
    followed = [
        one.worktree
        for one in earlier
        if one.worktree and one.worktree.repository == str(repository)
    ]
    # With several, starting from one would hide that the others' work is missing.
    base = _tip_of(followed[0]) if len(followed) == 1 else job.request.commit
    parent = job_worktrees.folder_of(store)
    stem = f"{job.id}-{slug(job.name)}".rstrip("-")

    def is_free(name: str) -> bool:
        has_branch = _about_branch(str(repository), _BRANCH_PREFIX + name, "objectname")
        return not (has_branch or job_worktrees.is_taken(store, name))

    numbered = (f"{stem}-{number}" for number in itertools.count(2))
    name = next(filter(is_free, itertools.chain([stem], numbered)))
    subfolder = str(cwd.relative_to(checkout.top))
    return Worktree(str(parent / name), _BRANCH_PREFIX + name, base, str(repository), subfolder)


def make(worktree: Worktree) -> str:
    """Check the branch out, and return the worktree's git folder.

    The folder holds no engine's work, so what a killed attempt left can be replaced.
    """
    path = Path(worktree.path)
    files.make_private_folder(path.parent)
    with _adding:
        shutil.rmtree(path, ignore_errors=True)
        # A second --force takes over the registration that a killed attempt left locked.
        add = ["worktree", "add", "--quiet", "--no-checkout", "--force", "--force"]
        if not _about_branch(worktree.repository, worktree.branch, "objectname"):
            _in_repository(worktree, "update-ref", _ref_of(worktree), worktree.base, "")
        _in_repository(worktree, *add, "--", worktree.path, worktree.branch)
    fill = ["read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"]
    git.require(path, *git.without_filters(path), *fill)
    (path / worktree.subfolder).mkdir(parents=True, exist_ok=True)
    return git.require(path, "rev-parse", "--absolute-git-dir").rstrip("\n")


def was_removed(worktree: Worktree) -> bool:
    """Whether it was made and has gone, as by `git worktree remove`."""
    return worktree.git_folder is not None and not os.path.lexists(worktree.path)


def check_can_remake(worktree: Worktree) -> None:
    """The branch must be there, and in no other checkout, which a commit would change."""
    _tip_of(worktree)
    holder = _about_branch(worktree.repository, worktree.branch, "worktreepath")
    if holder and holder != worktree.path:
        raise CodedError("job_branch_in_use", branch=worktree.branch, path=formatting.place(holder))


def restore_link(worktree: Worktree) -> bool:
    """Put the `.git` link back as it was made. Returns whether it had been changed."""
    link = _folder_of(worktree) / ".git"
    text = f"gitdir: {worktree.git_folder}\n"
    is_a_file = link.is_file() and not link.is_symlink()
    if is_a_file and projects.path_in(link) == files.real(worktree.git_folder or ""):
        return False
    if link.is_dir() and not link.is_symlink():  # it may hold commits
        trash.discard(str(link))
    link.unlink(missing_ok=True)
    link.write_text(text)
    return True


def commit(worktree: Worktree, message: str, identity: Mapping[str, str]) -> None:
    """Commit the files as they are now. `identity` has git's variables for the author, if any."""
    tip = _tip_of(worktree)
    with _index_of_files(worktree) as index:
        tree = _in_worktree(worktree, "write-tree", index=index).strip()
        if tree != _in_repository(worktree, "rev-parse", f"{tip}^{{tree}}").strip():
            new = git.require(
                Path(worktree.repository),
                *("--git-dir=.", "commit-tree", "--no-gpg-sign", "-p", tip, tree),
                stdin=encodable(message),
                variables=identity or _identity_if_none(worktree),
            )
            _in_repository(worktree, "update-ref", _ref_of(worktree), new.strip(), tip)
        os.replace(index, Path(worktree.git_folder or "", "index"))


def changes(worktree: Worktree) -> list[FileChange]:
    """What the branch has changed since it started."""
    listing = _in_repository(
        worktree, "diff-tree", "-r", "-z", "--numstat", worktree.base, _tip_of(worktree)
    )
    found = []
    for entry in listing.split("\0")[:-1]:
        added, removed, path = entry.split("\t", 2)
        counts = [] if added == "-" else [int(added), int(removed)]  # a binary file has none
        found.append(FileChange(encodable(path), *counts))
    return found


def patch(worktree: Worktree, *, is_committed: bool) -> str:
    """The same as a diff. For a job that has not ended, it is of the files as they are now."""
    end = _tip_of(worktree)
    if not is_committed:
        with _index_of_files(worktree) as index:
            end = _in_worktree(worktree, "write-tree", index=index).strip()
    return _in_repository(worktree, "diff-tree", "-r", "-p", "-M", worktree.base, end)


def why_keep(worktree: Worktree) -> Message | None:
    """Why the folder must not be removed, if it must not."""
    if worktree.git_folder is None or not os.path.lexists(worktree.path):
        return None
    place = formatting.place(worktree.path)
    # To look inside a repository that the model made, git would obey that one's settings.
    status = ["status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=dirty"]
    lines = _in_worktree(worktree, *status).split("\n")[:-1]
    if lines and not _is_on_its_branch(worktree, lines):
        return Message("has_uncommitted_work", path=place)
    is_detached = _in_worktree(worktree, "rev-parse", "--abbrev-ref", "HEAD").strip() == "HEAD"
    return Message("is_on_no_branch", path=place) if is_detached else None


def _is_on_its_branch(worktree: Worktree, status: list[str]) -> bool:
    """Whether the job's branch holds the files, though the model has switched to another."""
    if any(line[1] != " " for line in status):  # that file differs from the index
        return False
    return not _in_worktree(worktree, "diff-index", "--cached", "--name-only", _tip_of(worktree))


def remove(worktree: Worktree) -> None:
    """Move the folder to the trash, since it may hold files that git ignores. The branch stays."""
    if os.path.lexists(worktree.path):
        trash.check_usable()
        trash.discard(worktree.path)
    # git may have pruned this git folder, and given its name to another worktree.
    git_folder = worktree.git_folder
    if git_folder and projects.path_in(Path(git_folder, "gitdir")) == Path(worktree.path, ".git"):
        shutil.rmtree(git_folder)


@contextmanager
def _index_of_files(worktree: Worktree) -> Iterator[Path]:
    """A new index that holds the files as they are now. A kill leaves no lock on the real one."""
    _folder_of(worktree)
    with tempfile.TemporaryDirectory(prefix="clikae-", dir=worktree.git_folder) as folder:
        index = Path(folder, "index")
        shutil.copy2(Path(worktree.git_folder or "", "index"), index)
        _forget_files_behind_links(worktree, index)
        listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        names = _in_worktree(worktree, *listing, index=index).split("\0")[:-1]
        # A name that ends in a slash is a repository of the model's own.
        wanted = "".join(f"{name}\0" for name in names if not name.endswith("/"))
        # A file that a sparse checkout leaves out has not been deleted.
        update = [
            "update-index",
            "--add",
            "--remove",
            "--replace",
            "--ignore-skip-worktree-entries",
        ]
        _in_worktree(worktree, *update, "-z", "--stdin", index=index, stdin=wanted)
        yield index


def _forget_files_behind_links(worktree: Worktree, index: Path) -> None:
    """Take out the files of each folder that has become a link. git refuses to update those."""

    @functools.cache
    def is_linked(folder: str) -> bool:
        path = os.path.join(worktree.path, folder)
        return bool(folder) and (os.path.islink(path) or is_linked(os.path.dirname(folder)))

    names = _in_worktree(worktree, "ls-files", "-z", index=index).split("\0")[:-1]
    gone = "".join(f"{name}\0" for name in names if is_linked(os.path.dirname(name)))
    if gone:
        remove = ["update-index", "--force-remove", "-z", "--stdin"]
        _in_worktree(worktree, *remove, index=index, stdin=gone)


def _identity_if_none(worktree: Worktree) -> dict[str, str]:
    """The variables that name clikae as the author, unless git knows who the user is."""
    try:
        for role in ("AUTHOR", "COMMITTER"):
            _in_repository(worktree, "-c", "user.useConfigOnly=true", "var", f"GIT_{role}_IDENT")
    except ClikaeError:
        return {
            f"GIT_{role}_{field}": value
            for role in ("AUTHOR", "COMMITTER")
            for field, value in _FALLBACK_IDENTITY.items()
        }
    return {}


def _folder_of(worktree: Worktree) -> Path:
    path = Path(worktree.path)
    if path.is_symlink() or not path.is_dir():
        raise CodedError("worktree_gone", path=formatting.place(path), branch=worktree.branch)
    return path


def _ref_of(worktree: Worktree) -> str:
    return f"refs/heads/{worktree.branch}"


def _tip_of(worktree: Worktree) -> str:
    tip = _about_branch(worktree.repository, worktree.branch, "objectname")
    if not tip:
        raise CodedError("job_branch_gone", branch=worktree.branch)
    return tip


def _about_branch(repository: str, branch: str, field: str) -> str:
    """One of git's fields for a branch. It is empty only if git says that there is none."""
    query = ["for-each-ref", "--count=1", f"--format=%({field})", f"refs/heads/{branch}"]
    return git.require(Path(repository), "--git-dir=.", *query).rstrip("\n")


def _in_repository(worktree: Worktree, *args: str) -> str:
    return git.require(Path(worktree.repository), "--git-dir=.", *args)


def _in_worktree(worktree: Worktree, *args: str, index: Path | None = None, stdin: str = "") -> str:
    places = [f"--git-dir={worktree.git_folder}", f"--work-tree={worktree.path}"]
    variables = {"GIT_INDEX_FILE": str(index)} if index else {}
    folder = _folder_of(worktree)
    options = [*places, *git.without_filters(folder, *places)]
    return git.require(folder, *options, *args, stdin=stdin, variables=variables)
