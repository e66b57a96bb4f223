"""Play a vakra run's episodes with a Python function, read its results, and train on `vakra env`.

    def agent(episode: vakra.Episode) -> str:
        return episode.tools[0](query=episode.query)

    vakra.play(agent, "127.0.0.1:7300", "mine")

docs/reference/python.md in vakra's repository is the manual.
"""

from vakra._attempt import Agent
from vakra._cli import main
from vakra._environment import Environment, Result, Rollout, Task
from vakra._episode import Episode, Response, Step, Tool, Turn
from vakra._errors import EpisodeOver, Hole, SetupError
from vakra._frames import read_episodes, read_scores
from vakra._play import Played, play, play_async

__all__ = [
    "Agent",
    "Environment",
    "Episode",
    "EpisodeOver",
    "Hole",
    "Played",
    "Response",
    "Result",
    "Rollout",
    "SetupError",
    "Step",
    "Task",
    "Tool",
    "Turn",
    "main",
    "play",
    "play_async",
    "read_episodes",
    "read_scores",
]
