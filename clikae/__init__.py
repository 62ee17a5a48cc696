"""clikae's Python API: the names in `__all__`. Every other module and name is internal."""

__all__ = [
    "Agent",
    "BranchResult",
    "BurnResult",
    "CarryResult",
    "ClikaeError",
    "ConductResult",
    "DiffResult",
    "ExperimentResult",
    "ExportResult",
    "JobDetailResult",
    "JobEventResult",
    "JobResult",
    "LiveSessionResult",
    "MarkResult",
    "ReplayResult",
    "Reply",
    "Request",
    "TankResult",
    "UsageResult",
    "add_job",
    "add_jobs",
    "approve_job",
    "branch",
    "burn",
    "cancel_jobs",
    "carry",
    "clear_jobs",
    "conduct",
    "diff",
    "experiment",
    "export",
    "find_sessions",
    "get_job",
    "list_agents",
    "list_jobs",
    "list_live_sessions",
    "list_tanks",
    "make_tank",
    "mark_session",
    "pick_tank",
    "read_fuel",
    "read_job_events",
    "read_job_log",
    "read_mail",
    "read_session",
    "read_usage",
    "remove_tank",
    "rename_tank",
    "replay",
    "report_jobs",
    "retry_jobs",
    "send_mail",
    "wait_for_jobs",
]

TYPE_CHECKING = False  # `typing` is too slow an import for a package that every launch loads
if TYPE_CHECKING:
    from clikae.api.agents import Agent, list_agents, read_mail, send_mail
    from clikae.api.jobs import burn, conduct
    from clikae.api.lab import branch, diff, experiment, export, replay
    from clikae.api.queue import (
        add_job,
        add_jobs,
        approve_job,
        cancel_jobs,
        clear_jobs,
        get_job,
        list_jobs,
        read_job_events,
        read_job_log,
        report_jobs,
        retry_jobs,
        wait_for_jobs,
    )
    from clikae.api.sessions import (
        carry,
        find_sessions,
        list_live_sessions,
        mark_session,
        read_session,
    )
    from clikae.api.tanks import (
        list_tanks,
        make_tank,
        pick_tank,
        read_fuel,
        remove_tank,
        rename_tank,
    )
    from clikae.api.usage import read_usage
    from clikae.model.agent import Reply, Request
    from clikae.ops.results import (
        BranchResult,
        BurnResult,
        CarryResult,
        ConductResult,
        DiffResult,
        ExperimentResult,
        ExportResult,
        JobDetailResult,
        JobEventResult,
        JobResult,
        LiveSessionResult,
        MarkResult,
        ReplayResult,
        TankResult,
        UsageResult,
    )
    from clikae.text.errors import ClikaeError

_MODULE_OF = {
    "Agent": "clikae.api.agents",
    "list_agents": "clikae.api.agents",
    "read_mail": "clikae.api.agents",
    "send_mail": "clikae.api.agents",
    "burn": "clikae.api.jobs",
    "conduct": "clikae.api.jobs",
    "add_job": "clikae.api.queue",
    "add_jobs": "clikae.api.queue",
    "approve_job": "clikae.api.queue",
    "cancel_jobs": "clikae.api.queue",
    "clear_jobs": "clikae.api.queue",
    "get_job": "clikae.api.queue",
    "list_jobs": "clikae.api.queue",
    "read_job_events": "clikae.api.queue",
    "read_job_log": "clikae.api.queue",
    "report_jobs": "clikae.api.queue",
    "retry_jobs": "clikae.api.queue",
    "wait_for_jobs": "clikae.api.queue",
    "branch": "clikae.api.lab",
    "diff": "clikae.api.lab",
    "experiment": "clikae.api.lab",
    "export": "clikae.api.lab",
    "replay": "clikae.api.lab",
    "carry": "clikae.api.sessions",
    "find_sessions": "clikae.api.sessions",
    "list_live_sessions": "clikae.api.sessions",
    "read_session": "clikae.api.sessions",
    "mark_session": "clikae.api.sessions",
    "read_usage": "clikae.api.usage",
    "list_tanks": "clikae.api.tanks",
    "make_tank": "clikae.api.tanks",
    "pick_tank": "clikae.api.tanks",
    "read_fuel": "clikae.api.tanks",
    "remove_tank": "clikae.api.tanks",
    "rename_tank": "clikae.api.tanks",
    "Reply": "clikae.model.agent",
    "Request": "clikae.model.agent",
    "BranchResult": "clikae.ops.results",
    "BurnResult": "clikae.ops.results",
    "CarryResult": "clikae.ops.results",
    "ConductResult": "clikae.ops.results",
    "DiffResult": "clikae.ops.results",
    "ExperimentResult": "clikae.ops.results",
    "ExportResult": "clikae.ops.results",
    "JobDetailResult": "clikae.ops.results",
    "JobEventResult": "clikae.ops.results",
    "JobResult": "clikae.ops.results",
    "LiveSessionResult": "clikae.ops.results",
    "ReplayResult": "clikae.ops.results",
    "TankResult": "clikae.ops.results",
    "MarkResult": "clikae.ops.results",
    "UsageResult": "clikae.ops.results",
    "ClikaeError": "clikae.text.errors",
}


def __getattr__(name: str) -> object:
    """Load a name when it is first used."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'clikae' has no attribute '{name}'")
    return getattr(__import__(_MODULE_OF[name], fromlist=[name]), name)


def __dir__() -> list[str]:
    return __all__
