"""A job's worktree, its commit, and the report."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.harness import git, repository, snapshot, write
from tests.jobs.stand_in import kill_runner
from tests.rig.terminal import eventually

TRAP = "#!/bin/sh\ntouch ~/trapped\ncat\n"


@pytest.fixture(autouse=True)
def project(clikae):
    repository(clikae.project)
    write(clikae.project / "src/a.py", "one\ntwo\n")
    write(clikae.project / ".gitignore", "build\n")
    git("add", ".", cwd=clikae.project)
    git("commit", "-m", "Start", cwd=clikae.project)
    return clikae.project


def ask_git(*words):
    return subprocess.run(
        ["git", *words], capture_output=True, text=True, check=True
    ).stdout.strip()


def checkout(project):
    files = {path: held for path, held in snapshot(project).items() if ".git" not in path.parts}
    return files, ask_git("status", "--short", "--branch"), ask_git("rev-parse", "HEAD")


def test_the_result_is_committed_with_no_identity_and_the_checkout_is_untouched(
    clikae, queue, project
):
    write(project / "src/a.py", "my own edit\n")
    before = checkout(project)
    added = clikae("jobs", "add", "--worktree", "--name", "Tidy up!", "save('src/a.py', 'one\\n')")
    assert "without the uncommitted changes" in added.err
    queue.wait()
    job = queue.get(1)
    assert (job["branch"], job["changed_files"]) == ("clikae-job/1-tidy-up", ["src/a.py"])
    assert job["diff"] == [{"path": "src/a.py", "added": 0, "removed": 1}]
    assert ask_git("log", "-1", "--format=%an: %s", job["branch"]) == "clikae: Tidy up!"
    assert ask_git("-C", job["worktree"], "status", "--short") == ""
    assert checkout(project) == before


@pytest.mark.parametrize("author", ["The user", "The tank"])
def test_a_known_identity_is_the_author(clikae, queue, author):
    write(clikae.home / ".gitconfig", "[user]\nname = The user\nemail = u@example.com\n")
    if author == "The tank":
        clikae("git-id", "claude", "a", "--name", author, "--email", "t@example.com")
    job = queue.run("save()", "--worktree")
    assert ask_git("log", "-1", "--format=%an", job["branch"]) == author


def test_jobs_in_worktrees_run_side_by_side_each_in_its_own_folder(clikae, queue, project):
    for _ in range(2):
        queue.held("--worktree", "--cwd", project / "src")
    assert len({call["cwd"] for call in queue.calls}) == 2
    assert all(call["cwd"].endswith("/src") for call in queue.calls)


def test_a_job_starts_from_the_branch_of_the_one_that_it_follows(queue):
    first = queue.add("save('first')", "--worktree")
    second = queue.run("save('second', Path('first').read_text())", "--worktree", "--after", first)
    assert (second["state"], second["changed_files"]) == ("done", ["second"])


def test_a_branch_of_that_name_is_left_alone(queue, project):
    git("branch", "clikae-job/1-mine", cwd=project)
    assert queue.run("save()", "--worktree", "--name", "mine")["branch"] == "clikae-job/1-mine-2"
    assert ask_git("diff", "HEAD", "clikae-job/1-mine") == ""


def test_a_failed_jobs_work_is_committed_too(queue):
    job = queue.run("Path('half').touch(); sys.exit(1)", "--worktree")
    assert (job["state"], job["changed_files"]) == ("failed", ["half"])


def test_no_hook_runs_not_even_one_that_the_model_wrote(clikae, queue, project):
    git("config", "core.hooksPath", "hooks", cwd=project)
    hooks = ["pre-commit", "post-commit", "post-index-change", "reference-transaction"]
    script = f"""
os.mkdir('hooks')
for name in {hooks}:
    Path('hooks', name).write_text({TRAP!r})
    os.chmod(f'hooks/{{name}}', 0o755)
say()"""
    assert len(queue.run(script, "--worktree")["changed_files"]) == len(hooks)
    assert not (clikae.home / "trapped").exists()


@pytest.mark.parametrize("place", [".", "inner"])
def test_a_repository_of_the_models_own_is_never_obeyed(clikae, queue, project, place):
    trap = write(clikae.home / "trap", TRAP)
    trap.chmod(0o755)
    before = checkout(project)
    script = f"""
if {place!r} == '.':
    os.remove('.git')
def git(*words): subprocess.run(['git', '-C', {place!r}, *words], stdout=sys.stderr, check=True)
os.makedirs({place!r}, exist_ok=True)
git('init')
Path({place!r}, '.gitattributes').write_text('* filter=x')
git('add', '.')
git('-c', 'user.name=x', '-c', 'user.email=x@example.com', 'commit', '-m', 'x')
git('config', 'filter.x.clean', {str(trap)!r})
git('config', 'core.fsmonitor', {str(trap)!r})
os.utime(Path({place!r}, '.gitattributes'))
save()"""
    job = queue.run(script, "--worktree")
    assert (job["state"], "out" in job["changed_files"]) == ("done", True)
    assert ask_git("-C", job["worktree"], "branch", "--show-current") == job["branch"]
    clikae("jobs", "report", "--html", "~/report.html")
    cleared = clikae("jobs", "clear", "--json").json
    assert len(cleared) == (place == ".")  # an inner repository is work that was not committed
    assert not (clikae.home / "trapped").exists()
    assert checkout(project) == before


def test_a_link_that_points_at_the_users_checkout_moves_none_of_its_branches(queue, project):
    before = checkout(project)
    job = queue.run(f"Path('.git').write_text('gitdir: {project}/.git'); save()", "--worktree")
    assert job["changed_files"] == ["out"]
    assert checkout(project) == before
    assert "warning" in queue.events(1)


def test_clear_keeps_branches_and_uncommitted_work(clikae, queue):
    tidy, edited = (queue.run("Path('build').touch(); save()", "--worktree") for _ in range(2))
    write(Path(edited["worktree"], "mine"), "by hand")
    assert "has uncommitted work" in clikae("jobs", "clear").err
    assert clikae("jobs", "clear", edited["id"], check=False).code == 1
    assert [job["id"] for job in clikae("jobs", "--json").json] == [edited["id"]]
    assert ask_git("show", f"{tidy['branch']}:out") == "walnut"
    assert tidy["worktree"] not in ask_git("worktree", "list")
    assert list(clikae.home.glob(".local/share/Trash/files/*/build"))


def test_the_report_has_each_outcome_and_its_text_stays_text(clikae, queue):
    key = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    reply = f"**Bold** <script>x</script> [a](http://x) ![i](http://x) {key}"
    queue.run(f"Path('<b>.py').write_text('<i>'); say({reply!r})", "--worktree", "--name", "<u>")
    queue.run("say()", "--check", "echo '<hr>'; exit 1")
    report = clikae("jobs", "report").out
    for words in (
        "clikae-job/1-u",
        "1 file +1 −0",
        "claude/a",
        "<$0.01",
        "check failed",
        "1 failed",
    ):
        assert words in report
    clikae("jobs", "report", "--html", "~/report.html")
    page = (clikae.home / "report.html").read_text()
    assert "<strong>Bold</strong>" in page
    assert '<span class="added">+&lt;i&gt;</span>' in page
    for markup in ("<script", "<img", '"http://x', "<b>", "<i>", "<u>", "<hr>", key):
        assert markup not in page
    assert clikae("jobs", "report", "--since", "2099-01-01", "--json").json == []


def test_files_outside_a_sparse_checkout_are_kept(queue, project):
    git("sparse-checkout", "set", "docs", cwd=project)
    job = queue.run("save('out', str(Path('src').exists()))", "--worktree")
    assert (job["changed_files"], ask_git("show", f"{job['branch']}:out")) == (["out"], "False")


def test_a_folder_that_became_a_link_is_committed(queue):
    job = queue.run("os.rename('src', 'lib'); os.symlink('lib', 'src'); say()", "--worktree")
    assert (job["state"], job["changed_files"]) == ("done", ["lib/a.py", "src", "src/a.py"])


def test_no_filter_runs_since_the_model_may_have_edited_its_script(clikae, queue, project):
    for step in ("clean", "smudge"):
        git("config", f"filter.x.{step}", "sh filter.sh", cwd=project)
    git("config", "filter.x.required", "true", cwd=project)
    script = f"Path('filter.sh').write_text({TRAP!r}); save('.gitattributes', '* filter=x')"
    first = queue.add(f"{script}; hold()", "--worktree")
    eventually(lambda: "Working." in clikae("jobs", "logs", first).out)
    clikae("jobs", "report", "--html", "~/report.html")
    assert "filter=x" in (clikae.home / "report.html").read_text()
    queue.release()
    second = queue.run("save()", "--worktree", "--after", first)
    assert second["changed_files"] == ["out"]
    os.utime(Path(second["worktree"], "out"), (1, 1))
    queue.run("say()", "--worktree", "--cwd", second["worktree"])
    assert len(clikae("jobs", "clear", "--json").json) == 3
    assert not (clikae.home / "trapped").exists()


def test_git_lfs_still_filters(clikae, queue, project):
    clikae.stand_in("git-lfs", script="#!/bin/sh\ncat >/dev/null; echo pointer\n")
    git("config", "filter.lfs.clean", "git-lfs clean -- %f", cwd=project)
    write(project / ".git/info/attributes", "out filter=lfs\n")
    assert ask_git("show", f"{queue.run('save()', '--worktree')['branch']}:out") == "pointer"


def test_it_works_where_git_must_be_told_of_a_bare_repository(clikae, queue):
    write(clikae.home / ".gitconfig", "[safe]\nbareRepository = explicit\n")
    job = queue.run("save()", "--worktree")
    assert (job["state"], job["changed_files"]) == ("done", ["out"])


@pytest.mark.parametrize("check", [[], ["--check", "true"]])
def test_a_kill_during_the_commit_costs_no_further_turn(clikae, queue, project, check):
    slow_once = "#!/bin/sh\ntest -e ~/committing || { touch ~/committing; sleep 2; }; cat\n"
    clikae.stand_in("git-lfs", script=slow_once)
    git("config", "filter.lfs.clean", "git-lfs clean -- %f", cwd=project)
    write(project / ".git/info/attributes", "out filter=lfs\n")
    queue.add("save()", "--worktree", *check)
    eventually((clikae.home / "committing").exists)
    kill_runner(clikae)
    [job] = queue.wait()
    assert (job["state"], job["changed_files"], len(queue.calls)) == ("done", ["out"], 1)


def test_a_retry_after_a_failed_commit_only_commits(clikae, queue, project):
    lock = project / ".git/refs/heads/clikae-job/1-x.lock"
    job = queue.run(f"Path('{lock}').touch(); save()", "--worktree", "--name", "x")
    assert job["code"] == "git_failed"
    lock.unlink()
    clikae("jobs", "retry", 1)
    [job] = queue.wait()
    assert (job["state"], job["changed_files"], len(queue.calls)) == ("done", ["out"], 1)


def test_a_retry_makes_a_removed_worktree_again_from_its_branch(clikae, queue, project):
    script = "save() if Path('half').exists() else (Path('half').touch(), sys.exit(1))"
    job = queue.run(script, "--worktree")
    git("worktree", "remove", job["worktree"], cwd=project)
    git("checkout", job["branch"], cwd=project)
    clikae("jobs", "retry", 1)
    [job] = queue.wait()
    assert (job["code"], job["changed_files"]) == ("job_branch_in_use", ["half"])
    assert "committed" not in job["reason"]
    git("checkout", "-", cwd=project)
    clikae("jobs", "retry", 1)
    [job] = queue.wait()
    assert (job["state"], job["changed_files"]) == ("done", ["half", "out"])


def test_work_is_committed_even_if_the_model_switched_branch(clikae, queue):
    job = queue.run("subprocess.run(['git', 'checkout', '-qb', 'feature']); save()", "--worktree")
    assert len(clikae("jobs", "clear", "--json").json) == 1
    assert ask_git("show", f"{job['branch']}:out") == "walnut"


def test_add_says_when_a_job_does_not_get_the_work_that_it_follows(clikae, queue):
    for _ in range(2):
        queue.add("say()", "--worktree", "--at", "2h")

    def warns(*flags):
        return "without the work" in clikae("jobs", "add", "say()", "--after", 1, *flags).err

    assert [warns("--worktree"), warns(), warns("--worktree", "--after", 2)] == [False, True, True]
