"""Where the real codex looks for its logins to MCP servers."""

import hashlib
import json

from tests.harness import append

URL = "http://127.0.0.1:9/mcp"


def test_codex_tanks_share_a_servers_login_unless_they_do_as_init_says(clikae, real, keyring):
    login = {"server_name": "docs", "url": URL, "client_id": "c"}
    login["token_response"] = {"access_token": "made-up", "token_type": "bearer"}
    server = json.dumps({"type": "http", "url": URL, "headers": {}}, separators=(",", ":"))
    item = f"docs|{hashlib.sha256(server.encode()).hexdigest()[:16]}"
    keyring.store(
        json.dumps(login), "docs", service="Codex MCP Credentials", username=item, target="default"
    )

    setting = 'mcp_oauth_credentials_store = "file"'
    for name, first_line in (("shares", ""), ("apart", setting)):
        assert setting in clikae("init", "codex", name).out
        append(
            clikae.tank(f"codex/{name}") / "config.toml",
            f'{first_line}\n[mcp_servers.docs]\nurl = "{URL}"\n',
        )
        [listed] = clikae.spawn("codex", name, "--", "mcp", "list", "--json").json
        assert (listed["auth_status"] == "o_auth") == (name == "shares")
