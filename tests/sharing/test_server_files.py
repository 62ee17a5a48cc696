"""The files that define MCP servers, as each engine lets people write them."""

import json
import os

from hypothesis import given
from hypothesis import strategies as st

from clikae.system import jsonc
from tests.harness import write

COMMENTED = """// My servers
{
  /* Keep these { "in" }, order. */
  "mcpServers": {
    "docs": {"serverUrl": "https://docs.example.com/a,]//b",}, // the manual
  },
}
"""


def test_agys_file_may_have_comments_and_trailing_commas_and_keeps_them(clikae):
    path = write(clikae.tank("antigravity/g") / "config/mcp_config.json", COMMENTED)
    state = clikae.claude("c") / ".claude.json"
    write(state, json.loads(state.read_text()) | {"mcpServers": {"files": {"command": "serve"}}})

    assert clikae("mcp", "share", "docs", "-y").code == 0
    assert (
        json.loads(state.read_text())["mcpServers"]["docs"]["url"]
        == "https://docs.example.com/a,]//b"
    )
    assert clikae("mcp", "share", "files", "-y").err == ""
    assert json.loads(jsonc.as_json(path.read_text()))["mcpServers"]["files"] == {
        "command": "serve",
        "args": [],
    }
    assert clikae("mcp", "unshare", "files", "-y").code == 0
    assert path.read_text() == COMMENTED


def test_a_file_that_its_engine_would_reject_for_a_comment_is_still_reported(clikae):
    path = write(clikae.claude("c") / ".claude.json", COMMENTED)
    write(clikae.codex("x") / "config.toml", '[mcp_servers.files]\ncommand = "serve"\n')
    assert "not valid JSON" in clikae("mcp", "share", "files", "-y").err
    assert path.read_text() == COMMENTED


TEXTS = st.sampled_from(["a", "b", "//", "/*", '",}', "\\"])
TABLES = st.recursive(
    st.dictionaries(TEXTS, TEXTS | st.none() | st.lists(st.integers(), max_size=2), max_size=3),
    lambda inner: st.dictionaries(TEXTS, inner | TEXTS, max_size=3),
    max_leaves=6,
)


@given(TABLES, TABLES)
def test_any_change_to_json_with_comments_gives_the_wanted_values(before, after):
    text = "/* top */" + json.dumps(before, indent=2).replace("\n", ' // a "note", }\n') + " // end"
    assert json.loads(jsonc.as_json(text)) == before
    changed = jsonc.updated(text, after)
    assert json.loads(jsonc.as_json(changed)) == after
    assert changed.startswith("/* top */")
    assert changed.endswith(" // end")


def test_a_projects_server_and_memory_are_found_in_a_folder_with_a_decomposed_name(clikae):
    composed = clikae.home / "caf\u00e9"
    decomposed = clikae.home / "cafe\u0301"
    decomposed.mkdir()
    os.chdir(decomposed)
    tank = clikae.claude("a")
    _ = clikae.codex("x")
    write(
        tank / ".claude.json",
        {"projects": {str(composed): {"mcpServers": {"files": {"command": "serve"}}}}},
    )
    assert "codex/x" in clikae("mcp", "share", "files", "-y").out

    write(clikae.session(tank, cwd=composed).path.parent / "memory/beans.md", "Arabica.")
    assert clikae("memory", "share", "ours", "claude", "a").code == 0
    assert (clikae.store / "souls/ours/memory/beans.md").read_text() == "Arabica."
