"""Errors and notices about importing an export or a trace."""

WORDS: dict[str, str | tuple[str, str]] = {
    "not_a_run": (
        "{path} is neither a clikae export nor a trace: {why}",
        "Give it what `clikae export --format json` writes, or OTLP JSON.",
    ),
    "neither_spans_nor_steps": "it has no steps and no resourceSpans",
    "not_json_because": "it is not JSON ({error})",
    "step_is_malformed": "its step {number} is not a prompt, a reply, a tool call or a summary",
    "export_has_one_conversation": (
        "{path} is an export, with just one conversation",
        "Leave out --conversation.",
    ),
    "export_lacks": (
        "An export has no reasoning, attachments, times or tokens, so the session has none."
    ),
    "trace_lacks": "The trace's times, tokens, model and tool definitions are not kept.",
    "trace_has_no_model_calls": (
        "The trace in {path} has no call of a model",
        "Record it with an instrumentation that follows OpenTelemetry's GenAI conventions.",
    ),
    "trace_has_no_content": (
        "The trace in {path} was recorded without content, so it has no messages",
        "Record it again with OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY, "
        "or in Pydantic AI with include_content=True.",
    ),
    "trace_is_too_old": (
        "The trace in {path} has its messages in gen_ai.prompt, which the conventions have dropped",
        "Upgrade its instrumentation, so that it writes gen_ai.input.messages.",
    ),
    "no_such_conversation": (
        "{path} has no one conversation '{wanted}'",
        "Its newest are {known}.",
    ),
    "other_conversations": (
        "The file has {count} conversations, and this is the newest. --conversation takes "
        "another: {others}."
    ),
    "run_is_empty": "{path} has no prompt or reply",
    "import_into_solo": ("{tank} is solo, so nothing is imported into it", "Name another tank."),
    "cannot_import_file": ("clikae cannot write a session for {engine}", "Use {able}."),
    "file_imported": "Imported {steps} into {tank}. Read it with `clikae show {id}`.",
}
