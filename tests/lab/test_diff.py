import re

import clikae as api
from tests.harness import Transcript, write
from tests.lab.conftest import call
from tests.lab.editing import Editing


def test_steps_are_aligned_around_what_only_one_session_did(clikae):
    tank = clikae.claude("a")
    a = call(Transcript(tank, clikae.project).prompt("Go."), "ls", "a.txt")
    call(a, "make", "broken").reply("Failed.").turn("Thanks.")
    b = call(Transcript(tank, clikae.project).prompt("Go."), "pwd", "/")
    call(call(b, "ls", "a.txt"), "make", "built").reply("Built.").turn("Thanks.")
    rows = [(row["a"], row["b"], row["same"]) for row in api.diff(a.id, b.id)["steps"]]
    assert rows == [
        (1, 1, True),
        (None, 2, False),
        (2, 3, True),
        (3, 4, False),
        (4, 5, False),
        (5, 6, True),
        (6, 7, True),
    ]
    said = clikae("diff", a.id, b.id).out
    assert re.search(r"\+ +2 +Bash: pwd", said)
    assert re.search(r"~ +3 +Bash: make +4 +Bash: make *\n +│ broken +│ built", said)


def test_the_files_are_compared_as_each_session_left_them_and_text_stays_text(clikae):
    first = Editing(clikae, {"a.txt": "one\ntwo\n", "same.txt": "s\n"})
    first.edit("a.txt", "one", "<script>1</script>")
    first.edit("same.txt", "s", "S")
    first.reply()
    second = Editing(clikae, {}, in_git=False)
    second.transcript.at = first.transcript.at + 100
    second.edit("a.txt", "two", "\x1b[2J[bold]2")
    second.write("new.txt", "new\n")
    second.reply("**Done**")
    write(clikae.project / "a.txt", "changed since\n")
    done = clikae("diff", first.id, second.id, "--html", "page.html", "--json")
    assert [(file["path"], file["status"], file["diff"]) for file in done.json["files"]] == [
        ("a.txt", "differs", ["@@ -1,2 +1,2 @@", " <script>1</script>", "-two", "+\x1b[2J[bold]2"]),
        ("new.txt", "only_in_b", ["@@ -0,0 +1 @@", "+new"]),
    ]
    page = (clikae.project / "page.html").read_text()
    assert "<script" not in page
    assert '<span class="added">+[bold]2</span>' in page
    assert "<strong>Done</strong>" in page
    said = clikae("diff", first.id, second.id).out
    assert "\x1b" not in said
    assert "a.txt (+1 −1)\n  @@ -1,2 +1,2 @@" in said
