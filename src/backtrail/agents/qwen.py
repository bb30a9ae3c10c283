"""Qwen Code. See docs/formats/qwen.md."""

from backtrail.agents import Agent, Logs
from backtrail.formats.function_lines import PATTERNS, read, recognise

PROJECTS = "${QWEN_RUNTIME_DIR:-${QWEN_HOME:-~/.qwen}}/projects"

AGENT = Agent(
    "qwen",
    "Qwen Code",
    [Logs(PROJECTS, pattern, read, recognise) for pattern in PATTERNS],
    resume=("qwen", "-r", "{id}"),
    checked="program",
)
