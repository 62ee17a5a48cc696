"""How a headless job can end, in words."""

from clikae.model.job import Ending

# These sentences were released as the JSON's `reason`, so they never change or get translated.
REASONS: dict[Ending, str] = {
    "done": "engine finished",
    "produced": "artifact produced",
    "captured": "clikae captured stdout into the artifact",
    "check_failed": "check failed",
    "no_artifact": "no fresh artifact and no limit",
    "no_answer": "engine produced nothing and showed no limit",
    "dry": "tank ran dry and --no-reroute is set",
    "all_dry": "every reachable tank is dry",
    "busy": "every tank with fuel is in use",
    "signed_out": "tank is signed out",
    "timed_out": "timed out",
    "failed": "engine failed",
    "refused": "engine refused the session",
    "interrupted": "interrupted",
}
