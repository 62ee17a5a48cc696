"""Errors and notices about the user's other machines."""

WORDS: dict[str, str | tuple[str, str]] = {
    "a_list_of_hosts": 'a list of names that ssh knows, such as "devbox" or "me@example.com"',
    "at_most_so_many": "a list of at most {most}",
    "no_hosts": ("No other machine is listed", 'Add hosts = ["NAME"] under [remote] in {path}.'),
    "ssh_missing": ("ssh is not installed", "Install OpenSSH."),
    "not_sendable": (
        "A path or a text is not UTF-8, so it cannot be sent to another machine",
        "Rename it.",
    ),
    "host_too_slow": (
        "{host} did not answer in {seconds} s",
        "If it is only slow, raise remote.timeout in config.toml.",
    ),
    "host_said_too_much": "{host} sent more than clikae takes",
    "host_unreachable": (
        "{host} cannot be reached: {reason}",
        "Check that `ssh {host}` works without a question.",
    ),
    "host_has_no_clikae": (
        "{host} has no `{command}` on the PATH that ssh gives it",
        "Set remote.command in config.toml to its full path.",
    ),
    "host_of_other_version": (
        "{host} has a clikae of another version, which this one cannot talk to",
        "Upgrade the older one.",
    ),
    "host_makes_no_sense": (
        "The answer from {host} cannot be read: {why}",
        "Check that `ssh {host} clikae version` works.",
    ),
    "no_reply": "it is not a reply",
    "host_is_this_machine": "{host} is this machine",
    "on_host": "On {host}: {cause}",
    "request_not_understood": (
        "This clikae does not understand the request",
        "Upgrade the older of the two.",
    ),
    "serve_is_for_ssh": "This is for another machine's clikae to run",
    "hosts_did_not_answer": "No answer from {hosts}",
    "project_not_here": (
        "There is no checkout of {project}",
        "Clone it, or name a directory with --cwd.",
    ),
    "subfolder_not_here": ("{root} has no folder {inside}", "Name a directory with --cwd."),
    "session_has_no_directory": ("The session records no directory", "Name one with --cwd."),
    "commit_differs": "{path} is at commit {new}, and the work was done at {old}.",
    "changes_differ": (
        "The uncommitted changes in {path} are not those of the other machine. No file of the "
        "project is carried."
    ),
    "bad_bundle": (
        "The session did not arrive: {why}",
        "Nothing was changed, so it is safe to try again.",
    ),
    "bundle_too_big": "it is over 2 GB or 20,000 files",
    "bundle_cut_short": "it was cut short, or damaged",
    "bundle_leads_outside": "it holds '{name}', which is not a plain file inside a tank",
    "bundle_lacks_session": "what came does not hold it",
    "account_outside_binding": (
        "{directory} is bound, and {target} on the other machine is not on one of its accounts"
    ),
    "job_outside_binding": (
        "{directory} is bound, and on {host} the job could run on another account"
    ),
    "name_the_tank_there": (
        "It is not clear which {engine} tank is meant",
        "Name one of these: {tanks}. With `resume --here`, give it as --tank.",
    ),
    "no_tank_to_arrive_in": (
        "There is no {engine} tank that can take a session",
        "Make one with `clikae init {engine} NAME`.",
    ),
    "came_as_import": "It came as an import. {losses}",
    "keychain_locked_over_ssh": (
        "The Keychain is locked, as it usually is over ssh, so the login cannot be used. Run "
        "`security unlock-keychain` in that ssh session."
    ),
    "host_carry_needs_the_user": (
        "A carry between machines cannot be made from inside an engine",
        "Run it in a terminal of your own.",
    ),
    "this_machine": "here",
    "sending_to_host": "Sending it to {host}…",
    "carried_to_host": 'Carried "{title}": {route}, in {cwd}.',
    "open_on_host": "Open it on {host}",
    "bring_it_here": "Bring it here",
    "was_carried_to_host": (
        "This session was carried to {host}, and may have gone on there. For that copy: "
        "`clikae resume {id} --host {host}`."
    ),
    "flag_not_for_hosts": ("{flag} does not apply to other machines", "Leave it out."),
    "flag_needs_host": ("{flag} is for another machine", "Name a host, or leave it out."),
    "flag_needs_here": (
        "--tank, --cwd and --yes are for bringing a session from another machine",
        "Add --here.",
    ),
    "queued_on_host": "Queued on {host}, as {ids}. `clikae jobs --hosts` lists its jobs.",
    "hosts_title": "Hosts",
    "live_count": "{count} live",
    "host_has_no_tanks": "no tanks",
    "relative_path_for_host": (
        "'{path}' means nothing on the other machine",
        "Give a full path there, or one from its home, or leave --cwd out for this project.",
    ),
    "a_table_by_host": (
        'a string, or a table whose keys are listed hosts, as in command."mac.example.com" = "…"'
    ),
    "several_match_on_hosts": ("Several sessions match", "Give one's id."),
    "fuel_hosts_stands_alone": (
        "--hosts lists every tank, as it was last seen",
        "Leave out --check, --refresh and any engine or tank.",
    ),
}
