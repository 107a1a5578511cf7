"""A rule, one decision at a time: the definition that the engines are tested against."""

from twotarget.bandit.agents.agent import Agent
from twotarget.bandit.agents.format1 import AnytimeAgent, ScheduleAgent

__all__ = ["Agent", "AnytimeAgent", "ScheduleAgent"]
