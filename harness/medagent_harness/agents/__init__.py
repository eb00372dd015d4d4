"""The kinds of agent that a run can drive."""
