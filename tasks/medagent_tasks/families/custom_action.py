"""A person's own task, whose writes the task file states."""

from dataclasses import replace

from medagent_tasks.families import custom_query

FAMILY = replace(custom_query.FAMILY, kind="action")
