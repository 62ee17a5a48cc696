"""Errors and notices about branches, replays, experiments and exports."""

WORDS: dict[str, str | tuple[str, str]] = {
    "cannot_branch": ("clikae cannot branch a session on {engine}", "Use {able}."),
    "known_keys": "Its keys are {keys}.",
    "replaying": "Replaying from step {at} on {tank}, with {tools} tools, in a copy of {files}.",
    "args_with_recorded_tools": (
        "The engine's own flags could undo what holds its tools back",
        "Add --tools live.",
    ),
    "fixture_with_live_tools": ("--fixture has no use with live tools", "Leave one of them out."),
    "bad_tools": ("The tools cannot be '{tools}'", "Use recorded or live."),
    "bad_format": ("There is no format named '{form}'", "Use one of {formats}."),
    "bad_redaction": ("There is no way to redact named '{redact}'", "Use {modes}."),
    "pattern_without_redact": ("--pattern is for a redacted export", "Add --redact."),
    "cannot_write_page": (
        "The page cannot be written to {page}",
        "Name a file in a folder that exists.",
    ),
    "branch_is_import": "The branch is an import, not a copy of the engine's own records. {losses}",
    "replay_failed": ("The replay on {tank} ended as {outcome}", "See {log}."),
    "name_another_tank": "Name another with --tank.",
    "wrote_file": "Wrote {path}.",
    "export_json_conflict": (
        "--json prints the JSON document on stdout",
        "Leave out -o and --format.",
    ),
    "page_is_at": "The page: {path}",
    "experiment_stopped": "It stopped with {trials} to go: {reason}",
    "experiment_interrupted": "Stopped. {how_to_go_on}",
    "go_on_same_command": "Running the same command goes on from here.",
    "go_on_without_fresh": "Running the same command without --fresh goes on from here.",
    "experiment_not_run": ("Nothing was run", "To spend the fuel without being asked, add --yes."),
    "ask_spend_fuel": "Spend the fuel?",
    "dry_run_done": "Nothing was run.",
    "branched": "Branched at step {at}, on {tank}. Go on with `clikae resume {session_id}`.",
    "patch_names_no_step": ("--{flag} '{word}' names no step", "Write it as --{flag} K=TEXT."),
    "branch_needs_prompt": (
        "The branch would not begin with a prompt",
        "Drop fewer steps, or more.",
    ),
    "step_hidden_by_summary": (
        "The model would never see step {number}: the summary at step {summary} stands in for it",
        "Branch before the summary.",
    ),
    "wrong_kind_of_step": (
        "Step {number} is {kind_of_step}, so it has no {kind}",
        "Patch its {right}.",
    ),
    "summary_cannot_be_patched": (
        "Step {number} is a summary, which cannot be patched",
        "Branch before it.",
    ),
    "step_not_in_branch": "Step {number} is not in the branch, which has steps 1 to {at}",
    "no_such_step": "There is no step {at}: the session has {steps}",
    "show_numbers_steps": "`clikae show ID` numbers the steps.",
    "empty_patch": ("The new {kind} of step {word} is empty", "To leave the step out, drop it."),
    "step_patched_twice": ("Step {word} is patched twice", "Leave one out."),
    "bad_step_number": ("'{word}' is not the number of a step", "`clikae show ID` numbers them."),
    "commands_not_loaded": (
        "Your slash commands are not loaded, so {command} goes as bare text. Patch the prompt "
        "with the text that it stands for."
    ),
    "live_tools_warning": (
        "Tools will really run. A scratch copy is not a sandbox: only the engine's own rules "
        "hold them."
    ),
    "pinned_step_changed": "{cause}, so new trials would not compare with the earlier ones",
    "step_has_changed": "Step {number} of the session has changed since this experiment began",
    "start_again_fresh": "Start again with --fresh.",
    "no_pinned_steps": "it does not list the experiment's steps",
    "pinned_step_misread": "{cause}, so that step has changed",
    "misread_by_older_version": (
        "This experiment was begun by an older clikae, which misread the session up to step {at}"
    ),
    "check_step_numbers": (
        "Check the plan's step numbers against `clikae show {{}}`, then start again with --fresh."
    ),
    "cannot_copy_project": "Cannot copy the project: {reason}",
    "project_too_big": (
        "{path} is too big to copy: over {size}, or {max_files:,} files",
        "Name a commit, to copy only what git tracks.",
    ),
    "unknown_commit": ("{path} has no commit '{wanted}'", "See `git log` there."),
    "no_recorded_commit": (
        "This session does not record its commit",
        "Name one, or leave it out for today's files.",
    ),
    "project_holds_home": (
        "The session ran in {path}, which holds your home or your tanks, and is not copied",
        "Use `clikae branch`.",
    ),
    "project_gone": (
        "The session's directory, {path}, is gone",
        "Put the project back there, or use `clikae branch`.",
    ),
    "todays_files": "today's files",
    "files_of_commit": "the files of commit {commit}",
    "trial_setting": "Each trial went on from {start}, with {tools} tools, in a copy of {files}.",
    "files_as_of": "the files as of {when} UTC",
    "arms_cannot_be_told_apart": "These trials cannot tell {name} and {baseline} apart{chance}.",
    "time_limit_reached": "it had run for {minutes}",
    "arm_keeps_crashing": "'{arm}' crashed {times} in a row",
    "run_cap_reached": "it reached its cap of {runs}",
    "no_fuel_for_the_rest": "no tank has fuel for the rest",
    "fresh_without_fuel": (
        "No tank has fuel, so --fresh changed nothing",
        "Try again when one has.",
    ),
    "experiment_running": ("This experiment is already running", "Wait for it, or stop it."),
    "arm_has_no_tank": ("The arm '{arm}' has no {engine} tank to run on", "Name one under tanks."),
    "tank_has_no_arm": ("No arm runs on {tank}", 'Give one engine = "{engine}", or leave it out.'),
    "check_not_found": (
        "The check's program, {program}, is not {where}",
        "Install it, or give its path.",
    ),
    "on_path_in_copy": "on PATH in a copy of {files}",
    "experiment_decided": "every arm clearly differs from the baseline",
    "arm_name_too_long": "the name is over 80 characters",
    "patch_must_be_string": "{kind}.{step} must be a quoted string",
    "patch_form": 'written {kind}.K = "…", where K is a step',
    "fixture_has_no_use": "a fixture has no use with live tools",
    "tools_must_be": "tools must be {tools}",
    "arms_share_a_name": "two arms have one name",
    "wrong_number_of_arms": "there must be 1 to {max_arms} [[arm]] tables",
    "fixture_has_no_calls": ("{path} has no [[call]]", "Give each a command and its output."),
    "command_and_glob": "there are both a command and a glob",
    "invalid_toml": "{path} is not valid TOML: {error}",
    "no_such_file": ("There is no file {path}", "Check its path."),
    "file_too_big": ("{path} is over {megabytes} MB", "Make it smaller."),
    "must_be_array_of_tables": "[{key}] must be written [[{key}]]",
    "each_must_be": "each of {key} must be {kinds}",
    "missing_key": ("{where} has no {key}", "Add it."),
    "value_out_of_range": "{key} must be from {least} to {most:,}",
    "empty_value": "{key} is empty, or holds a NUL",
    "must_be": "{key} must be {shape}",
    "bad_value": "In {where}, {words}",
    "unknown_key": "{where} has an unknown key, '{unknown}'",
    "step_too_far_back": (
        "Step {step} is too far back to fit in an import",
        "Branch at an earlier step, or raise carry.import_bytes in config.toml.",
    ),
    "bad_redaction_pattern": "'{pattern}' is not a regular expression: {error}",
    "redaction_caveat": "Redaction cannot find everything: read the result before you share it.",
    "trials_too_new": (
        "{path} was written by a newer clikae",
        "Upgrade, or start again with --fresh.",
    ),
    "compare_with_diff": "Compare with `clikae diff {reference} {session_id}`.",
    "replay_copy_at": "The copy, made from {files}: {path}",
    "same_steps": "Their steps are the same.",
    "first_difference": "They first differ at step {first}.",
    "trials_progress": "{scored} scored · running on {running}",
    "frozen_files_gone": (
        "The files that the earlier trials began with were cleaned away. The rest begin with "
        "today's."
    ),
    "max_runs_too_low": "max_runs leaves {runs} for {trials}. Raise it to finish.",
    "tank_left_out": "{tank} is {state}, and is left out.",
    "experiment_check": "Check, run with your own rights on what the model wrote: {check}",
    "experiment_heading": 'Step {at} of "{title}", with {tools} tools',
    "runs_to_make": "{runs} to make",
    "runs_to_make_and_scored": "{to_make}, {done} already scored",
    "experiment_size": (
        "{arms} × {repeats}: {to_make}. With those that are dry or crash, at most {left}."
    ),
    "experiment_tanks": "Tanks: {tanks}",
    "cannot_replay": (
        "clikae cannot replay on {engine}, since it has no way to give one run a hook "
        "that answers its tool calls",
        "Add --tank with a tank of {able}.",
    ),
    "on_path": "on PATH",
    "bad_through": (
        "The replay cannot go through step {through}",
        "Name one from {at} to {last}, or end.",
    ),
    "bad_through_word": ("'{word}' is not a step to go through", "Give its number, or end."),
    "replay_left_no_session": "{engine} recorded no session, so the later prompts cannot be sent",
    "replay_passes_check": "The check passes. {compare}",
    "replay_fails_check": ("The replay completed, but {ending}", "Its output is in {log}."),
    "args_need_live_tools": (
        'an arm\'s args could undo what holds its tools back, so they need tools = "live"'
    ),
    "step_or_end": 'a step, or "end"',
    "replace_form": 'written replace."path/in/project" = "FILE"',
    "replaced_file_outside": "'{path}' is not a path inside the project",
    "change_engine": "on {engine}",
    "change_model": "model {model}",
    "change_step": "from step {at}",
    "change_drop": "without step {step}",
    "change_text": '{kind} {step}: "{text}"',
    "change_instructions": "instructions from {file}",
    "change_file": "{path} from {file}",
    "change_flags": "flags {flags}",
    "change_nothing": "nothing",
    "refusals_could_explain": (
        "No verdict on {name} against {baseline}: refused or unrecorded tools could explain "
        "the difference."
    ),
    "arm_passes_more": "{name} passes more often than {baseline}{chance}.",
    "arm_passes_less": "{name} passes less often than {baseline}{chance}.",
    "calls_not_kept": "which ones was not kept",
    "arm_met_refusals": "In '{name}', {trials} met a refused or unrecorded tool ({calls}).",
    "how_to_allow_calls": 'Give those commands results in a fixture, or set tools = "live".',
    "files_as_then": "the files as they were then",
    "start_and_through": "{start} through step {through}",
    "spending_is_per_trial": (
        "Tokens, cost and time are for an average trial. The cost is an estimate."
    ),
    "refused_call": "refused {call}",
    "nothing_to_detach": (
        "This experiment has no trial to run",
        "Raise repeats or max_runs, or add --fresh.",
    ),
    "experiment_job_name": "experiment {plan}",
    "experiment_is_queued": ("This experiment is already job {id}", "See `clikae jobs show {id}`."),
    "experiment_fault": "the experiment ended unexpectedly ({error})",
    "plan_has_changed": (
        "{path}, or what it names, has changed since the experiment was queued",
        "Queue it again.",
    ),
    "all_trials_scored": "every trial has a score",
    "would_run_experiment": (
        "It runs the experiment below on {on}, with its check as a shell command."
    ),
    "list_takes_nothing": "--list takes no plan, and no flag but --json",
    "missing_plan": "Name a plan's file, or add --list",
    "experiment_queued": (
        "It is job {id}. `clikae jobs wait {id}` waits for it. The page will be {page}."
    ),
    "no_experiments": "No experiment has been run. `clikae help experiment` shows a plan.",
    "experiment_is_running": "running",
    "trials_to_go": "{trials} to go",
    "step_of_session": 'Step {at} of "{title}"',
    "check_is_running": "running the check",
    "steps_are_untimed": (
        "Steps 1 to {last} were imported, and have no times of their own, so what a shell "
        "command changed in them may be missed. Use the original session if you have it."
    ),
    "check_did_not_run": (
        "The check may not have run at all ({ending}). Try it by hand in the project."
    ),
    "other_suspects": (
        "That is a guess: the command of step {steps} may have made the change instead."
    ),
    "verdict_rests_on_guesses": "Some files could not be rebuilt exactly, so this may be wrong.",
    "writes_were_skipped": (
        "A command that seems to write files got its recorded result, and changed nothing: "
        "{command}. Use --tools live to run it."
    ),
    "replaces_a_folder": (
        "The arm “{arm}” replaces {path}, which is a folder",
        "Name a file in it.",
    ),
    "replaced_twice": (
        "The arm “{arm}” gives {path} both as `instructions` and under `replace`",
        "Keep one of them.",
    ),
    "none_with_fuel_now": "none with fuel now",
    "later_step_is_no_prompt": (
        "Step {number} is not a prompt, and after step {at} only your prompts are sent again",
        "Patch a prompt, or replay from a later step.",
    ),
    "trace_is_cut_off": "The file's last line is cut off, and was left out.",
    "last_request_failed": "The run's last request failed: {error}",
}
